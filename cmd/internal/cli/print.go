package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"ciurma/internal/plain"
)

func jsonFlag(cmd *cobra.Command, asJSON *bool) *cobra.Command {
	cmd.Flags().BoolVar(asJSON, "json", false, "print JSON")
	return cmd
}

// printJSON writes v as JSON that is safe on a terminal too.
func printJSON(v any) error {
	text, err := encodeJSON(v, "", "  ")
	if err != nil {
		return err
	}
	_, err = io.WriteString(os.Stdout, text+"\n")
	return err
}

// encodeJSON returns v in a form that is safe to show, laid out as by json.MarshalIndent.
func encodeJSON(v any, prefix, indent string) (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(prefix, indent)
	err := encoder.Encode(v)
	return plain.JSON(strings.TrimSuffix(text.String(), "\n")), err
}

// printLine prints a line of the command's data.
func printLine(format string, args ...any) error {
	_, err := fmt.Println(plain.Text(fmt.Sprintf(format, args...)))
	return err
}

// remark tells the user something that is not the command's data.
func remark(format string, args ...any) {
	fmt.Fprintln(os.Stderr, plain.Text(fmt.Sprintf(format, args...)))
}

func remarkEach(lines []string) {
	for _, line := range lines {
		remark("%s", line)
	}
}

// printTable lines up rows under a heading, and leaves out the columns that are empty.
func printTable(heading []string, rows [][]string) error {
	return printLine("%s", strings.Join(tableLines(heading, rows), "\n"))
}

// tableLines returns the heading's line, and then one for each row.
func tableLines(heading []string, rows [][]string) (lines []string) {
	used := make([]bool, len(heading))
	for _, row := range rows {
		for i, cell := range row {
			used[i] = used[i] || cell != ""
		}
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range append([][]string{heading}, rows...) {
		for i, cell := range row {
			if used[i] {
				fmt.Fprint(table, plain.Line(cell), "\t")
			}
		}
		fmt.Fprintln(table)
	}
	table.Flush()
	for line := range strings.Lines(text.String()) {
		lines = append(lines, strings.TrimRight(line, " \n"))
	}
	return lines
}

// indent sets off the lines after the first, so that none can pass for an entry of its own.
func indent(text string) string {
	return strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n  ")
}
