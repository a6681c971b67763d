package ops

import (
	"math"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/layout"
)

// outRule is what is known of how an op writes to out=.
type outRule uint8

const (
	unknownOut outRule = iota
	// strictOut is known only for an out that has the result's dtype and strides, and overlaps nothing.
	strictOut
	// plainOut is strictOut for any strides.
	plainOut
	// castingOut is PyTorch's elementwise loop, which casts to an out of the same kind of dtype or a higher one.
	castingOut
	// sameDTypeOut is that loop where it does not cast.
	sameDTypeOut
	// ufuncOut is NumPy's loop, which casts within a kind and broadcasts to out.
	ufuncOut
)

// PyTorch's elementwise functions follow castingOut, and NumPy's ufuncOut, unless they are listed here.
const (
	torchUnknown   = "relu isnan isinf isfinite isreal isclose masked_fill rsub fill binomial poisson normal bernoulli"
	torchSameDType = "neg negative sign sgn floor ceil trunc fix round frac bitwise_not signbit isposinf isneginf"
	torchPlain     = "abs absolute angle nan_to_num clamp clip clamp_min clamp_max where polar complex pow square float_power ldexp deg2rad rad2deg " +
		"conj_physical heaviside lerp ndtr mvlgamma multigammaln logit frexp " +
		"empty zeros ones full rand randn randint randperm eye arange linspace logspace " +
		"sum nansum mean nanmean prod amax amin aminmax max min argmax argmin all any std var logsumexp norm vector_norm " +
		"cumsum cumprod cummax cummin logcumsumexp softmax log_softmax sort topk kthvalue mode " +
		"mm bmm dot vdot outer addmm addmv addr addbmm baddbmm cross " +
		"cat concat concatenate stack hstack vstack dstack column_stack row_stack gather index_select take take_along_dim"
	torchStrict = "matmul inner kron tensordot multi_dot vecdot tril triu diag diff msort quantile nanquantile renorm histc bucketize searchsorted isin " +
		"multinomial index_add index_copy index_reduce scatter scatter_add scatter_reduce " +
		"cholesky cholesky_ex cholesky_solve cond slogdet eigh eigvalsh inv inv_ex lu_factor lu_factor_ex lu_solve matrix_norm matrix_power " +
		"matrix_rank pinv qr solve solve_ex solve_triangular svd svdvals tensorinv tensorsolve " +
		"fft fft2 fftn ifft ifft2 ifftn rfft rfft2 rfftn irfft irfft2 irfftn hfft hfft2 hfftn ihfft"

	numpyUnknown = "where nan_to_num isclose isreal iscomplex angle sinc i0 real_if_close select piecewise copyto putmask place fill"
	numpyPlain   = "round around sum prod mean std var max min amax amin any all argmax argmin cumsum cumprod ptp median " +
		"cumulative_sum cumulative_prod percentile quantile nansum nanprod nanmean nanstd nanvar nanmax nanmin nanargmax nanargmin nancumsum " +
		"nancumprod nanmedian nanpercentile nanquantile trace matmul matvec vecmat vecdot outer einsum take concatenate concat stack " +
		"fft fft2 fftn ifft ifft2 ifftn rfft rfft2 rfftn irfft irfft2 irfftn hfft ihfft"
	numpyStrict = "dot"
)

func (op *Op) outRule() outRule {
	name, f := op.Called(), op.Framework
	switch {
	case op.Forms&ByFramework(f, Function|Linalg|FFT|Special, Function|Method|FFT) == 0, op.Forms == Special && strings.HasSuffix(name, "softmax"):
		return unknownOut
	case HasWord(ByFramework(f, torchPlain, numpyPlain), name):
		return plainOut
	case HasWord(ByFramework(f, torchStrict, numpyStrict), name):
		return strictOut
	case !op.Elementwise || op.Outputs != nil || strings.HasSuffix(name, "_") || HasWord(ByFramework(f, torchUnknown, numpyUnknown), name):
		return unknownOut
	case f == NumPy:
		return ufuncOut
	case HasWord(torchSameDType, name):
		return sameDTypeOut
	}
	return castingOut
}

// isLoop reports whether the rule is an elementwise loop's, whose checks on out are all known.
func (rule outRule) isLoop() bool { return rule >= castingOut }

// casts reports whether PyTorch writes a result of one dtype into an out of another.
func (rule outRule) casts(from, to layout.DType) bool {
	return from == to || rule == castingOut && from.Kind() <= to.Kind()
}

// OutPosition returns the position at which NumPy's elementwise functions take out without its keyword. For other ops it
// is past that of any argument.
func (op *Op) OutPosition() int {
	if op.Framework != NumPy || !op.Elementwise || op.outRule() == unknownOut {
		return math.MaxInt
	}
	if first := slices.IndexFunc(op.params(), func(p param) bool { return p.keywordOnly }); first >= 0 {
		return first
	}
	return len(op.params())
}
