// Package table prints the benchmarks' results as Markdown that also lines up in a terminal.
package table

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Table is a Markdown table. Its first column is set to the left, and the others to the right.
type Table struct{ rows [][]string }

// New returns a table with these headings.
func New(headings ...string) *Table { return &Table{[][]string{headings}} }

// Add appends a row, which has a cell for each heading.
func (t *Table) Add(cells ...string) { t.rows = append(t.rows, cells) }

func (t *Table) String() string {
	widths := make([]int, len(t.rows[0]))
	for _, row := range t.rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	var b strings.Builder
	for r, row := range t.rows {
		fmt.Fprintf(&b, "| %-*s |", widths[0], row[0])
		for i := 1; i < len(row); i++ {
			fmt.Fprintf(&b, " %*s |", widths[i], row[i])
		}
		if r == 0 {
			fmt.Fprintf(&b, "\n|%s|", strings.Repeat("-", widths[0]+2))
			for _, width := range widths[1:] {
				fmt.Fprintf(&b, "%s:|", strings.Repeat("-", width+1))
			}
		}
		b.WriteByte('\n')
	}
	return b.String()
}
