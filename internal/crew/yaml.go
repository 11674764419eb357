package crew

import (
	"cmp"
	"errors"
	"io"
	"regexp"
	"sort"
	"strings"

	"go.yaml.in/yaml/v3"

	"ciurma/internal/frontmatter"
)

// These come with text that is copied from a web page.
const (
	noBreakSpace = "\u00A0"
	curlyQuotes  = "“”‘’„"
)

// Where people mean text and YAML would see syntax, noncharacters stand in
// until the document is parsed.
const (
	maskedOpen  = "\uFDD0"
	maskedClose = "\uFDD1"
	maskedColon = "\uFDD2"
	maskedNot   = "\uFDD3"
)

func unmask(text string) string {
	text = strings.ReplaceAll(text, maskedOpen, "{{")
	text = strings.ReplaceAll(text, maskedClose, "}}")
	text = strings.ReplaceAll(text, maskedNot, "!")
	return strings.ReplaceAll(text, maskedColon, ":")
}

// mask lets two things stand outside quotes: {{name}}, which would be a map in a
// map, and the "!" of "run: ! grep TODO", which would vanish.
func mask(line string) string {
	if key, value, _ := strings.Cut(line, "run:"); strings.HasPrefix(strings.TrimSpace(value), "! ") {
		line = key + "run:" + strings.Replace(value, "!", maskedNot, 1)
	}
	return replacePlaceholders(line, func(p placeholder) string {
		return strings.Replace(strings.TrimSuffix(p.written, "}}"), "{{", maskedOpen, 1) + maskedClose
	})
}

// decode parses the front matter. What is not YAML gets a second try, with the usual slips mended.
func (p *parser) decode(head frontmatter.Part) *yaml.Node {
	lines := make([]string, max(head.First-1, 0)) // so that the rest keep their numbers
	for _, line := range head.Lines {
		lines = append(lines, mask(strings.ReplaceAll(line, noBreakSpace, " ")))
	}
	root, err := decodeYAML(lines)
	if err == nil {
		return root
	}
	for i, line := range lines {
		lines[i] = maskColons(indentWithSpaces(line))
	}
	if root, err = decodeYAML(lines); err != nil {
		cause := regexp.MustCompile(`^yaml: (line \d+: )?`).ReplaceAllString(err.Error(), "")
		p.fail(lineOf(err, lines), "this is not YAML (%s): check the indentation and brackets, and put text in quotes", cause)
	}
	return root
}

// lineOf returns the number of the line that brings an error on. The library
// names none, or the one before the map that the mistake is in.
func lineOf(err error, lines []string) int {
	return sort.Search(len(lines), func(n int) bool {
		_, sooner := decodeYAML(lines[:n])
		return sooner != nil && sooner.Error() == err.Error()
	})
}

func decodeYAML(lines []string) (*yaml.Node, error) {
	var document yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(strings.Join(lines, "\n") + "\n"))
	if err := decoder.Decode(&document); err != nil {
		if errors.Is(err, io.EOF) {
			err = nil
		}
		return &yaml.Node{}, err
	}
	if err := decoder.Decode(new(yaml.Node)); !errors.Is(err, io.EOF) { // or the rest would be dropped
		return &yaml.Node{}, cmp.Or(err, errors.New("a second document begins in it"))
	}
	return document.Content[0], nil
}

func indentWithSpaces(line string) string {
	rest := strings.TrimLeft(line, " \t")
	return strings.ReplaceAll(strings.TrimSuffix(line, rest), "\t", "    ") + rest
}

// maskColons keeps a line such as "subject: Fix: the parser" one text.
func maskColons(line string) string {
	key, value, _ := strings.Cut(line, ": ")
	switch strings.TrimLeft(key, " -") {
	case "description", "subject", "prompt", "run":
		if strings.IndexAny(strings.TrimSpace(value), `"'{[`) != 0 {
			return key + ": " + strings.ReplaceAll(value, ":", maskedColon)
		}
	}
	return line
}
