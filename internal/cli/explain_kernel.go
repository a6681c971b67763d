package cli

import (
	"github.com/tlayout/tlayout/internal/analysis/access"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/render"
)

func addKernel(c *explainCommand) analysis {
	language := addChoice(c.cmd, "kernel", "", "print the result's index arithmetic for a kernel",
		string(render.C), string(render.CUDA), string(render.Triton))
	return func(g *graph.Graph, _ string) (*render.Section, error) {
		if language.value == "" || g.Final() == nil {
			return nil, nil
		}
		kernel, err := access.KernelFor(g.Env, g.Final().Tensor)
		if err != nil {
			return nil, err
		}
		return render.KernelSection(g, kernel, render.Language(language.value))
	}
}
