package cli

import (
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/picture"
	"github.com/tlayout/tlayout/internal/render"
)

func addPictures(c *explainCommand) analysis {
	wanted := c.cmd.Flags().Bool("map", false, "draw each step as a grid of offsets beside its storage")
	return func(g *graph.Graph, format string) (*render.Section, error) {
		if !*wanted && format != svgFormat {
			return nil, nil
		}
		pictures, err := picture.Of(g)
		return &render.Section{
			Prose: func(p *render.Page) { p.Pictures(g, pictures) },
			SVG:   func() []byte { return render.SVG(g, pictures, c.output.bytes) },
		}, err
	}
}
