package torch

import (
	"slices"

	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// specialOps lists the rarer elementwise ops, and torch.special.
func specialOps() []ops.Op {
	return slices.Concat(rules.MarkElementwise(slices.Concat(mathOps(), specialFunctions(), randomOps())), []ops.Op{
		{Names: "softmax log_softmax", Signature: "x, dim: int, dtype: dtype = None", Forms: ops.Special, Copies: ops.Computes,
			Run: kernel.Compute(softmax), CUDAAutocast: ops.ToFloat32, Help: "As the method."},
		{Names: "logsumexp", Signature: "x, dim: ints, keepdim: bool = False", Forms: ops.Special, Copies: ops.Computes, Out: ops.PlainOut, CUDAAutocast: ops.ToFloat32, Help: "As the method.",
			Run: func(c *ops.Call) (ops.Result, error) {
				return c.Delegate("logsumexp", c.X, c.Value("dim"), c.Value("keepdim"))
			}},
	})
}

func specialFunctions() []ops.Op {
	row := func(names, signature string, rule kernel.Pointwise, help string) ops.Op {
		return ops.Op{Names: names, Signature: signature, Forms: ops.Special, Copies: ops.Computes, Run: kernel.Elementwise(rule), Help: help}
	}
	toFloat := promoteToFloat(kernel.NonComplex)
	return []ops.Op{
		row("expm1 log1p", "x", promoteToFloat(kernel.AnyDType), "As the methods.").WithCUDAAutocast(ops.ToFloat32),
		row("erfinv", "x", toFloat, "As the method.").WithCUDAAutocast(ops.ToFloat32),
		row("expit exp2 sinc", "x", promoteToFloat(kernel.AnyDType), "Elementwise functions; integers give float32."),
		row("gammaln digamma psi entr erf erfc i0 i0e i1 i1e", "x", toFloat, "Elementwise functions of real numbers."),
		row("erfcx log_ndtr ndtri airy_ai bessel_j0 bessel_j1 bessel_y0 bessel_y1 modified_bessel_i0 modified_bessel_i1 modified_bessel_k0 "+
			"modified_bessel_k1 scaled_modified_bessel_k0 scaled_modified_bessel_k1 spherical_bessel_j0", "x", withoutHalves(toFloat),
			"Elementwise functions, in float32 or float64."),
		row("chebyshev_polynomial_t chebyshev_polynomial_u chebyshev_polynomial_v chebyshev_polynomial_w shifted_chebyshev_polynomial_t "+
			"shifted_chebyshev_polynomial_u shifted_chebyshev_polynomial_v shifted_chebyshev_polynomial_w hermite_polynomial_h hermite_polynomial_he "+
			"laguerre_polynomial_l legendre_polynomial_p", "x|input: operand, n: operand", withoutHalves(toFloat), "Polynomials of degree n."),
		row("zeta", binarySignature, withoutHalves(toFloat), "The Hurwitz zeta function."),
		row("xlog1py xlogy", binarySignature, toFloat, "x times a logarithm."),
		row("gammainc gammaincc", "x, other: tensor", promote(kernel.Floats), "As igamma and igammac."),
		row("ndtr", "x", normalCDF, "The normal distribution's cumulative probability.").WithOut(ops.PlainOut),
		row("logit", "x, eps: number = None", toFloat, "As the method.").WithOut(ops.PlainOut),
		row("round", "x, *, decimals: int = 0", promote(kernel.Floats), "As the method, for floats.").WithOut(ops.SameDTypeOut),
		row("multigammaln", "x, p: int", multivariateLogGamma, "As mvlgamma.").WithOut(ops.PlainOut),
	}
}

// withoutHalves is for an op that has no kernel for 16-bit floats.
func withoutHalves(rule kernel.Pointwise) kernel.Pointwise {
	return func(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
		result, err := rule(k, operands...)
		if err == nil && opMathDType(result.DType) != result.DType {
			err = k.CheckDType(result.DType, kernel.Integers)
		}
		return result, err
	}
}

// normalCDF is (1 + erf(x * c)) * c, as four ops.
func normalCDF(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	x, constant := operands[0], []kernel.Operand{k.Number(ops.Float(0.5))}
	for _, others := range [][]kernel.Operand{constant, nil, constant, constant} {
		next, err := promote(kernel.Floats)(k, append([]kernel.Operand{x}, others...)...)
		if err != nil {
			return next, err
		}
		x = x.With(next)
	}
	return x.Layout, nil
}
