package cli

import (
	"github.com/tlayout/tlayout/internal/access"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/render"
)

func addKernel(c *explainCommand) analysis {
	language := addChoice(c.cmd, "kernel", "", "print the result's index arithmetic for a kernel",
		string(render.C), string(render.CUDA), string(render.Triton))
	return func(report *eval.Report, _ string) (*render.Section, error) {
		if language.value == "" || report.Final() == nil {
			return nil, nil
		}
		kernel, err := access.KernelFor(report.Env, report.Final().Tensor)
		if err != nil {
			return nil, err
		}
		return render.KernelSection(report, kernel, render.Language(language.value))
	}
}
