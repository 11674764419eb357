package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	codeBlock   = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	link        = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`) // to no URL
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor = regexp.MustCompile(`[^\w -]`)
)

// pages returns the text of the README and of each page in docs, by path.
func pages(t *testing.T) map[string]string {
	paths, err := filepath.Glob("../../../docs/*.md")
	require.NoError(t, err)
	texts := map[string]string{}
	for _, path := range append(paths, "../../../README.md") {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		texts[path] = string(text)
	}
	return texts
}

func anchorsOf(page string) (anchors []string) {
	for _, h := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		anchors = append(anchors, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-"))
	}
	return anchors
}

func TestEveryLinkInThePagesLeadsSomewhere(t *testing.T) {
	all := pages(t)
	for path, page := range all {
		for _, l := range link.FindAllStringSubmatch(page, -1) {
			target, file, anchor := path, l[1], l[2]
			if file != "" {
				target = filepath.Join(filepath.Dir(path), file)
			}
			_, err := os.Stat(target)
			require.NoError(t, err, path)
			if anchor != "" {
				assert.Contains(t, anchorsOf(all[target]), anchor, "%s links to %s", path, target)
			}
		}
	}
}

func TestEveryExampleInThePagesParses(t *testing.T) {
	comment := regexp.MustCompile(`(?m)(^| )#.*$`)
	for path, page := range pages(t) {
		for _, block := range codeBlock.FindAllStringSubmatch(page, -1) {
			if block[1] != "sh" {
				continue
			}
			for _, args := range calls(comment.ReplaceAllString(block[2], "")) {
				assert.NoError(t, check(args), "%s: ciurma %q", path, args)
			}
		}
	}
}
