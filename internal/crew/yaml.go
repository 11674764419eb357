package crew

import (
	"cmp"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"ciurma/internal/frontmatter"
)

// Where people mean text and YAML would see syntax, noncharacters stand in
// until the document is parsed.
const (
	maskedOpen  = "\uFDD0"
	maskedClose = "\uFDD1"
	maskedColon = "\uFDD2"
)

func unmask(text string) string {
	text = strings.ReplaceAll(text, maskedOpen, "{{")
	text = strings.ReplaceAll(text, maskedClose, "}}")
	return strings.ReplaceAll(text, maskedColon, ":")
}

// maskPlaceholders lets {{name}} stand outside quotes, where it would be a map in a map.
func maskPlaceholders(text string) string {
	return replacePlaceholders(text, func(p placeholder) string {
		return strings.Replace(strings.TrimSuffix(p.written, "}}"), "{{", maskedOpen, 1) + maskedClose
	})
}

// decode parses the front matter. What is not YAML gets a second try, with the usual slips mended.
func (p *parser) decode(head frontmatter.Part) *yaml.Node {
	margin := strings.Repeat("\n", head.First-1) // so that the lines keep their numbers
	root, err := decodeYAML(margin + maskPlaceholders(head.String()))
	if err == nil {
		return root
	}
	var mended strings.Builder
	for line := range strings.Lines(maskPlaceholders(head.String())) {
		mended.WriteString(maskColons(indentWithSpaces(line)))
	}
	if root, err = decodeYAML(margin + mended.String()); err != nil {
		line, cause := locate(err)
		p.fail(cmp.Or(line, head.First), "this is not YAML (%s): check the indentation and brackets, and put text in quotes", cause)
	}
	return root
}

func decodeYAML(text string) (*yaml.Node, error) {
	var document yaml.Node
	decoder := yaml.NewDecoder(strings.NewReader(text))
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

// indentWithSpaces replaces the tabs and no-break spaces that a line begins with.
func indentWithSpaces(line string) string {
	rest := strings.TrimLeftFunc(line, unicode.IsSpace)
	return strings.NewReplacer("\t", "    ", "\u00A0", " ").Replace(strings.TrimSuffix(line, rest)) + rest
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

// locate takes apart an error of the YAML library, which has its line only in its text.
func locate(err error) (line int, cause string) {
	parts := regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`).FindStringSubmatch(err.Error())
	line, _ = strconv.Atoi(parts[1]) // 0 if it names none
	return line, parts[2]
}
