package torch

import (
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

// assembly is the call of an op that PyTorch builds from other ops, with short names for what kernel.Composite offers.
type assembly struct{ *kernel.Call }

// assembledOp returns the row of such an op.
func assembledOp(names, signature string, forms ops.Form, copies ops.Copies, build func(*assembly) *ops.Tensor, help string) ops.Op {
	run := kernel.Composite(func(k *kernel.Call) *ops.Tensor { return build(&assembly{k}) })
	return ops.Op{Names: names, Signature: signature, Forms: forms, Copies: copies, Run: run, Help: help}
}

func (a *assembly) check(err error)                          { kernel.Check(err) }
func (a *assembly) axis(d, rank int) int                     { return kernel.Must(ops.WrapAxis(d, rank)) }
func (a *assembly) run(name string, args ...any) *ops.Tensor { return a.Apply(name, args...) }
func (a *assembly) argumentBehind(t *ops.Tensor) *ops.Tensor { return a.ArgumentBehind(t) }
func assemblyArg(arg any) ops.Arg                            { return kernel.ArgOf(arg) }

// require rejects the call unless a condition holds.
func (a *assembly) require(holds bool, code ops.Code, format string, args ...any) {
	if !holds {
		a.check(ops.Reject(code, format, args...))
	}
}

// part is t's slice from start to stop along a dim. A bound may be nil.
func (a *assembly) part(t *ops.Tensor, d int, start, stop any) *ops.Tensor {
	d = a.axis(d, t.Rank())
	l, _, err := indexItem(a.Call.Call, t.Layout, d, ops.Slice{Start: assemblyArg(start).Value, Stop: assemblyArg(stop).Value})
	a.check(err)
	return t.WithLayout(l)
}
