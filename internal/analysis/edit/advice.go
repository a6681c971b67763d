package edit

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/indexmap"
	"github.com/tlayout/tlayout/internal/ops"
)

// betterForm looks at one step. It returns the steps whose copies another way of writing it would avoid, and that way.
type betterForm struct {
	find func(s *search, i int) (copies []int, advice string)
	once bool // the advice is for the whole program, and not for each place
}

var betterForms = [...]betterForm{{find: groupedQueries}, {find: fusedAttention}, {find: channelsLast, once: true}, {find: transposedWeight}}

// betterForms gives advice on the copies that the changes in the trial leave, once for each kind and place.
func (s *search) betterForms() (all []Advice) {
	const most = 5
	type key struct {
		place   graph.Place
		message string
	}
	for _, form := range betterForms {
		counted, index := map[int]bool{}, map[key]int{}
		for i := range s.g.Steps {
			copies, message := form.find(s, i)
			var bytes dim.Dim
			for _, k := range copies {
				if !counted[k] {
					counted[k], bytes = true, bytes.Add(s.state[k].bytes)
				}
			}
			if weigh(bytes) == 0 {
				continue
			}
			k := key{message: message}
			if !form.once {
				k.place = s.g.Steps[i].Place
			}
			if _, found := index[k]; !found {
				index[k], all = len(all), append(all, Advice{Place: s.g.Steps[i].Place, Message: message})
			}
			sum := &all[index[k]].Bytes
			*sum = s.g.Env.Simplify(sum.Add(bytes))
		}
	}
	slices.SortStableFunc(all, largerFirst)
	return all[:min(len(all), most)]
}

func largerFirst(a, b Advice) int { return cmp.Compare(weigh(b.Bytes), weigh(a.Bytes)) }

func is(step *graph.Step, names string) bool {
	return step.Op != nil && ops.HasWord(names, step.Op.Name())
}

const matmuls = "matmul @ bmm baddbmm einsum"

// groupedQueries finds keys and values whose heads are repeated for attention.
func groupedQueries(s *search, i int) (copies []int, advice string) {
	step := &s.g.Steps[i]
	if !is(step, "scaled_dot_product_attention") || len(step.Args) < 3 {
		return nil, ""
	}
	for _, arg := range step.Args[1:3] {
		t, ok := arg.Value.(*ops.Tensor)
		if !ok || t.Step == ops.Unnumbered || t.Rank() != 4 {
			return nil, ""
		}
		repeated := s.repeatedHeads(indexmap.PathTo(s.g, t.Step))
		if repeated == nil {
			return nil, ""
		}
		copies = append(copies, repeated...)
	}
	return copies, "pass enable_gqa=True, and pass the keys and values without repeating their heads. That needs PyTorch 2.5"
}

// repeatedHeads returns the copies on a path since a tensor that has fewer heads, if each head is repeated next to itself.
func (s *search) repeatedHeads(path indexmap.Path) (copies []int) {
	end := path.Result()
	for k, i := range slices.Backward(path.Steps[:len(path.Steps)-1]) {
		next, t := &s.g.Steps[path.Steps[k+1]], s.g.Steps[i].Tensor
		if is(next, "repeat cat") && next.Tensor.Rank() == 4 && !dim.Identical(t.Axes[min(1, t.Rank()-1)].Size, dim.Of(1)) {
			return nil // that tiles the heads, which is another order
		}
		if next.Effect == ops.Copy {
			copies = append(copies, path.Steps[k+1])
		}
		if t.Rank() == 4 && weigh(t.Count()) < weigh(end.Count()) {
			if heads := weigh(t.Axes[1].Size); heads < weigh(end.Axes[1].Size) && dim.Identical(t.Axes[2].Size, end.Axes[2].Size) || s.isTransposedLater(path, k) {
				return copies
			}
			return nil
		}
	}
	return nil
}

// isTransposedLater reports whether the heads are repeated in a tensor that has them third.
func (s *search) isTransposedLater(path indexmap.Path, k int) bool {
	t, end := s.g.Steps[path.Steps[k]].Tensor, path.Result()
	return dim.Identical(t.Axes[1].Size, end.Axes[2].Size) && dim.Identical(t.Axes[3].Size, end.Axes[3].Size) && dim.Identical(t.Axes[0].Size, end.Axes[0].Size)
}

// fusedAttention finds a matmul, a softmax and a matmul, with only elementwise ops and views between them.
func fusedAttention(s *search, i int) (copies []int, advice string) {
	if !is(&s.g.Steps[i], "softmax") {
		return nil, ""
	}
	scores := s.nearestMatmul(i, func(i int) []int { return s.g.Steps[i].Inputs })
	values := s.nearestMatmul(i, s.g.Users)
	if scores < 0 || values < 0 {
		return nil, ""
	}
	return []int{scores, values}, "use F.scaled_dot_product_attention instead of this softmax and the matmuls around it, which copy their operands"
}

func (s *search) nearestMatmul(from int, next func(int) []int) int {
	const farthest = 8
	for waiting, distance := next(from), 0; len(waiting) > 0 && distance < farthest; distance++ {
		var further []int
		for _, i := range waiting[:min(len(waiting), farthest)] {
			switch step := &s.g.Steps[i]; {
			case is(step, matmuls):
				return i
			case step.Op != nil && (step.Op.Elementwise || step.Op.Random || step.Effect != ops.Compute || is(step, "masked_fill where")):
				further = append(further, next(i)...)
			}
		}
		waiting = further
	}
	return -1
}

// channelsLast finds a convolution that converts its weight or its input to channels_last.
func channelsLast(s *search, i int) (copies []int, advice string) {
	step := &s.g.Steps[i]
	if t := s.state[i].tensor; !isConvolution(step) || t.Rank() != 4 || t.Contiguous(s.g.Env) {
		return nil, ""
	}
	return []int{i}, "convolutions here keep converting between memory formats. Convert the model and its input once, " +
		"with .to(memory_format=torch.channels_last), and time it"
}

// transposedWeight finds a copy of nothing but a weight, which is the same on every call until the weight is trained.
func transposedWeight(s *search, i int) (copies []int, advice string) {
	step := &s.g.Steps[i]
	if step.Effect != ops.Copy || !step.Why.IsAboutLayout() || step.Module == "" && (s.sites[i] == nil || s.sites[i].function.name() != "forward") {
		return nil, ""
	}
	base := indexmap.PathTo(s.g, i).Steps[0]
	if !s.g.Steps[base].InInit && s.g.Steps[base].Tensor.Grad != ops.Leaf {
		return nil, ""
	}
	advice = "this copies a weight on every call. For inference, make the copy once, after the weights are loaded"
	if s.g.Steps[base].InInit {
		advice += "; or create the weight in this order, at " + s.g.Steps[base].Place.Where()
	}
	return []int{i}, advice
}
