package eval_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/each"
)

var namedLayouts = flag.Int("named-layouts", 1, "on how many random layouts with named sizes to check each of PyTorch's computing ops")

// namedCalls lists calls on x by its shape. {d} is one of its dims.
var namedCalls = map[string]string{
	"B N N": `linalg.inv(x); linalg.cholesky(x); linalg.eigh(x)[1]; linalg.eig(x)[1]; linalg.det(x); linalg.matrix_power(x, 3)
		linalg.matrix_power(x, -1); linalg.matrix_exp(x); linalg.solve(x, ones(B, N, S)); linalg.solve(x, ones(H, N))
		linalg.solve(x, ones(S, N), left=False); linalg.solve_triangular(x, ones(N, S), upper=True); linalg.ldl_factor(x)[0]
		cholesky_solve(ones(N, S), x); linalg.lu_solve(x, ones(B, N).int(), ones(H, 1, N, S)); linalg.cond(x, 1)`,
	"B N H": `linalg.qr(x)[0]; linalg.qr(x, 'complete')[1]; linalg.svd(x)[2]; linalg.svd(x, False)[0]; svd(x)[2]; linalg.lu(x)[1]
		linalg.lu_factor(x)[1]; linalg.pinv(x); linalg.matrix_rank(x); linalg.lstsq(x, ones(B, N, S))[0]; linalg.matrix_norm(x, 2)
		linalg.vector_norm(x, dim={d}); linalg.vecdot(x, x, dim={d}); linalg.vander(x); linalg.cross(x, x); geqrf(x)[1]
		cdist(x, ones(S, H)); tensordot(x, ones(H, S), 1); kron(x, ones(2, S)); addbmm(ones(S), x, ones(B, H, S))
		einsum('bnh,hs,bs->sn', x, ones(H, S), ones(B, S)); einsum('bnh,bmh->mbn', x, x)
		fft.fft(x, dim={d}); fft.rfft(x, S, {d}); fft.irfft(x, dim={d}); fft.fft2(x); fft.rfftn(x); fft.irfft2(x, (S, S)); fft.hfft(x, S)
		fft.ifft(x, dim={d}) * 2; fft.fftshift(x); fft.ihfft2(x); stft(x[0], 4, return_complex=True); x.cfloat().conj().sum({d})
		x.scatter({d}, zeros(1, 1, S).long(), 1); x.scatter_reduce({d}, zeros_like(x).int(), x, 'mean'); x.index_fill({d}, zeros(S).long(), 1)
		x.index_add(0, zeros(S).long(), ones(S, N, H)); x.masked_scatter(x > 0, x); x.put(zeros(S).long(), ones(S))
		x.take_along_dim(zeros(1, 1, S).long(), {d}); x.slice_scatter(ones(B, N, 1), 2, 0, 1); x.diag_embed(1); x.rot90()
		x.median({d})[0]; x.median(); x.kthvalue(S, {d})[1]; x.mode({d})[0]; x.quantile(ones(S), {d}); x.nanmean({d}); x.aminmax()[0]
		x.cummax({d})[0]; x.diff(2, {d}); gradient(x, dim={d})[0]; trapezoid(x, dim={d}); x[0].cov(); x.histc(S); x.renorm(2, {d}, 1)
		searchsorted(x, ones(B, N, S)); x.sum_to_size(S, H); x.count_nonzero({d}); isin(x, ones(S)); F.pdist(x[0])
		F.max_pool1d(x, S); F.avg_pool1d(x, 2, S, ceil_mode=True); F.adaptive_avg_pool1d(x, S); F.interpolate(x, S, mode='area')
		F.cross_entropy(x, zeros(B, H).long(), reduction='none'); F.nll_loss(x, zeros(B, H).long()); F.cross_entropy(x, x)
		F.mse_loss(x, ones(S), reduction='none'); F.kl_div(x, ones(B, N, H), reduction='none'); F.binary_cross_entropy_with_logits(x, x)
		F.multi_margin_loss(x[0], zeros(N).long()); F.triplet_margin_loss(x, x, x, reduction='none'); F.cosine_similarity(x, ones(N, 1))
		F.bilinear(x, x, ones(S, H, H)); F.fold(x, (S, 2), 1); F.conv_transpose1d(x, ones(N, 2, S), stride=2)`,
	"B N H W": `F.max_pool2d(x, 2); F.max_pool2d(x, 3, S, 1, ceil_mode=True); F.max_pool2d(x, 2, return_indices=True)[1]; F.max_pool3d(x, 2)
		F.avg_pool2d(x, S); F.avg_pool3d(x, 2); F.adaptive_avg_pool2d(x, (S, None)); F.adaptive_avg_pool2d(x, S); F.adaptive_max_pool2d(x, S)
		F.lp_pool2d(x, 2, 2); F.fractional_max_pool2d(x, 2, S); F.max_unpool2d(x, zeros_like(x).long(), 2); F.local_response_norm(x, 2)
		F.interpolate(x, S); F.interpolate(x, scale_factor=2, mode='bilinear'); F.interpolate(x, (S, 2), mode='area')
		F.grid_sample(x, ones(B, S, 2, 2)); F.pixel_shuffle(x, 2); F.pixel_unshuffle(x, S); F.channel_shuffle(x, S); F.unfold(x, 2, stride=S)
		F.pad(x, (1, S, 0, 1), 'reflect'); F.instance_norm(x); F.group_norm(x, S); F.nll_loss(x, zeros(B, H, W).long(), reduction='none')`,
}

// namedSource returns a tensor of a shape whose dims lie in a random order, sometimes with gaps.
func namedSource(r *rand.Rand, shape []string) string {
	order := r.Perm(len(shape))
	stored, cuts := make([]string, len(shape)), make([]string, len(shape))
	for d, at := range order {
		if stored[at], cuts[d] = shape[d], ":"; r.IntN(6) == 0 {
			stored[at], cuts[d] = "2*"+shape[d], "::2"
		}
	}
	return "torch.ones(" + tupleOf(stored) + ").permute(" + tupleOf(each.Map(order, func(d int) string { return fmt.Sprint(d) })) + ")[" + strings.Join(cuts, ", ") + "]"
}

func TestComputingOpsWithNamedSizesAgreeWithNumbers(t *testing.T) {
	spelled := strings.NewReplacer("ones(", "torch.ones(", "zeros", "torch.zeros")
	for shape, calls := range namedCalls {
		for i, call := range strings.FieldsFunc(calls, func(r rune) bool { return r == ';' || r == '\n' }) {
			if call = strings.TrimSpace(call); !strings.HasPrefix(call, "x") && !strings.HasPrefix(call, "F.") {
				call = "torch." + call
			}
			t.Run(call, func(t *testing.T) {
				for seed := range uint64(*namedLayouts) {
					r, sizes := rand.New(rand.NewPCG(seed, uint64(i))), strings.Fields(shape)
					program := "x = " + namedSource(r, sizes) + "; " + strings.ReplaceAll(spelled.Replace(call), "{d}", fmt.Sprint(r.IntN(len(sizes))))
					if g := explainWith(t, program, "B=B", "N=N", "H=H", "W=W", "S=S"); g.Named == nil || g.Failure != nil && !g.Rejected() {
						t.Errorf("%s: no answer: %v", program, g.Failure)
					} else {
						checkNamedAnswer(t, r, program, g)
					}
				}
			})
		}
	}
}
