package cli

import (
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/picture"
	"github.com/tlayout/tlayout/internal/render"
	"github.com/tlayout/tlayout/internal/syntax"
)

func addLocation(c *explainCommand) analysis {
	text := c.cmd.Flags().String("at", "", "locate the result's element at `INDEX`, such as 1,2")
	return func(g *graph.Graph, _ string) (*render.Section, error) {
		if *text == "" || g.Failure != nil {
			return nil, nil
		}
		index, err := parseIndex(*text)
		if err != nil {
			return nil, err
		}
		at, err := picture.Locate(g, index)
		if err != nil {
			return nil, err
		}
		return render.LocationSection(g, at), nil
	}
}

func parseIndex(text string) ([]int64, error) {
	var index []int64
	for word := range strings.FieldsFuncSeq(syntax.Fold(text), func(r rune) bool { return strings.ContainsRune(" ,()[]", r) }) {
		i, err := strconv.ParseInt(word, 10, 64)
		if err != nil {
			return nil, diag.Errorf(diag.Syntax, "--at takes whole numbers, as in 1,2, and %q is none", diag.Clip(word))
		}
		index = append(index, i)
	}
	return index, nil
}
