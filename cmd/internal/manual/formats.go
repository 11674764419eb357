package main

import (
	"embed"
	"strings"
	"text/template"
)

//go:embed *.tmpl
var templates embed.FS

var (
	markdown = parse("commands.md.tmpl")
	manPage  = parse("ciurma.1.tmpl")
)

func parse(name string) *template.Template {
	funcs := template.FuncMap{"md": escapeMarkdown, "roff": escapeRoff, "anchor": anchor, "upper": strings.ToUpper}
	return template.Must(template.New(name).Funcs(funcs).ParseFS(templates, name))
}

var escapeMarkdown = strings.NewReplacer(`\`, `\\`, "*", `\*`, "<", `\<`).Replace

func anchor(heading string) string { return "#" + strings.ReplaceAll(heading, " ", "-") }

var roffGlyphs = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "~", `\(ti`)

// escapeRoff keeps quotes and dashes as a shell needs them, and a line that
// starts with a dot from being taken for a request.
func escapeRoff(text string) string {
	lines := strings.Split(roffGlyphs.Replace(text), "\n")
	for i, line := range lines {
		switch {
		case line == "":
			lines[i] = ".sp"
		case line[0] == '.':
			lines[i] = `\&` + line
		}
	}
	return strings.Join(lines, "\n")
}
