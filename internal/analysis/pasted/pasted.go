// Package pasted recognises the error messages that bring people to tlayout, and says what they mean.
package pasted

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tlayout/tlayout/internal/diag"
)

// Error is what a pasted message means.
type Error struct {
	Code    string
	Summary string
	Meaning string
	Fix     string
	Where   string   // the user's own last line in the traceback, as file:line
	Script  string   // the file at the top of the traceback
	Layouts []string // those in the message, as sources of chains
	// Traceable is set if tlayout trace finds the line behind the error.
	Traceable bool
	Example   string // a chain that shows the same problem
}

// known holds a few words of each message, in lower case, with its meaning.
var known = []struct {
	words string
	Error
}{
	{`incompatible shape for in-place|unable to avoid creating a copy while reshaping`, Error{
		Code: "cannot-view", Summary: "NumPy cannot give the array this shape without a copy.",
		Meaning: "Two axes can merge only if they are next to each other in memory. After a transpose or a slice, they often are not.",
		Fix:     "Write a = a.reshape(...), which copies when it must.", Example: "np.zeros((3, 4)).T.reshape(12, copy=False)",
	}},
	{`view size is not compatible`, Error{
		Code: "cannot-view", Summary: "view failed because the tensor's strides cannot give the new shape.",
		Meaning: "A view can merge two dims only if they are next to each other in memory. After a transpose, a permute or a slice, they often are not.",
		Fix:     "Call reshape in place of view. It copies when it must, so a later write to the result may not reach the original.",
		Example: "3x4 | T | view 12", Traceable: true,
	}},
	{`stride in the given numpy array is negative|negative strides are not|given numpy array are negative`, Error{
		Code: "negative-stride", Summary: "A reversed NumPy array was given to PyTorch.",
		Meaning: "a[::-1] and np.flip return views with a negative stride, as in img[..., ::-1] for BGR to RGB. PyTorch has no negative strides.",
		Fix:     "Pass a.copy() in place of a, or convert the array first and then call flip on the tensor.",
		Example: "torch.from_numpy(np.zeros((3, 4))[::-1])", Traceable: true,
	}},
	{`save a non.contiguous tensor`, Error{
		Code: "save-not-contiguous", Summary: "safetensors was given a tensor that is not contiguous.",
		Meaning: "The format stores no strides, so it refuses a transposed, sliced or channels_last tensor.",
		Fix:     "Save {k: v.contiguous() for k, v in state_dict.items()}.", Traceable: true,
	}},
	{`some tensors share memory|contained shared tensors`, Error{
		Code: "save-shared", Summary: "safetensors was given tensors that share a storage.",
		Meaning: "The format cannot record sharing. Tied weights, such as an embedding and its output layer, are the usual cause.",
		Fix:     "Use safetensors.torch.save_model, which stores one copy, or clone one tensor of each pair.", Traceable: true,
	}},
	{`grad strides do not match|gradient layout contract`, Error{
		Code: "gradient-strides", Summary: "A gradient has other strides than its parameter.",
		Meaning: "This is a warning about speed, and the results are right. It often follows a permute before a convolution, or a change of memory format after the model was wrapped in DDP.",
		Fix:     "Choose the memory format before you wrap the model, and call contiguous() after the permute.", Traceable: true,
	}},
	{`is invalid for input of size|cannot reshape array of size`, Error{
		Code: "wrong-count", Summary: "The new shape and the tensor do not have the same number of elements.",
		Meaning: "This is about sizes and not about strides, so contiguous() does not help.",
		Fix:     "Print the tensor's shape before this line, and compute the new sizes from it, as in x.flatten(1).",
		Example: "3x4 | reshape 5 2",
	}},
	{`more than one element of the written-to tensor|input tensor and the written-to tensor refer`, Error{
		Code: "overlap", Summary: "An in-place op would write to memory that it also reads or writes elsewhere.",
		Meaning: "After expand, many elements are the same place in memory. Two slices of one tensor can overlap too.",
		Fix:     "Call clone() on the expanded or overlapping tensor first.", Example: "torch.zeros(1, 4).expand(3, 4).add_(1)", Traceable: true,
	}},
	{`last dimension with stride 1|stride\(-1\) must be 1|last axis must be contiguous`, Error{
		Code: "last-stride", Summary: "The op needs a last dim with stride 1.",
		Meaning: "It reinterprets neighbouring elements, and a transpose or a slice with a step has moved them apart.",
		Fix:     "Call contiguous() on the tensor first, or np.ascontiguousarray on an array.",
		Example: "torch.view_as_complex(torch.zeros(2, 4).T)", Traceable: true,
	}},
	{`(must be|is not|to be) ([cf]-|fortran )?contiguous`, Error{
		Code: "not-contiguous", Summary: "A kernel that reads memory in order was given a strided tensor.",
		Meaning: "A transpose, a permute, a slice or an expand before this call made a view whose elements are not in order.",
		Fix:     "Call contiguous() on the argument, or np.ascontiguousarray on an array. That copies it.", Example: "3x4 | T | contiguous",
	}},
}

// knownPatterns are compiled once, because a batch tries them on every line that has no answer.
var knownPatterns = sync.OnceValue(func() (patterns []*regexp.Regexp) {
	for _, k := range known {
		patterns = append(patterns, regexp.MustCompile(k.words))
	}
	return patterns
})

// isCode tells a program, which may hold an error's words in a message of its own, from a traceback.
func isCode(text string) bool {
	return regexp.MustCompile(`(?m)(^|;)\s*(assert|raise|import|def|#)\b|print\(`).MatchString(text) &&
		!regexp.MustCompile(`(?m)(^|: |\]|^E\s+)[\w.]*(Error|Warning): `).MatchString(text)
}

// Recognize returns what a text means if it holds a known message, and else nil.
func Recognize(text string) *Error {
	words := strings.ToLower(strings.Join(strings.Fields(text), " ")) // A terminal may have wrapped the message.
	for i, pattern := range knownPatterns() {
		if pattern.MatchString(words) && !isCode(text) {
			e := known[i].Error
			e.Traceable = e.Traceable && !strings.Contains(words, "last axis") // That is NumPy, which trace does not watch.
			e.readTraceback(text)
			e.readSizes(words)
			return &e
		}
	}
	return nil
}

func (e *Error) readTraceback(text string) {
	for _, frame := range regexp.MustCompile(`File "([^"<]+)", line (\d+)`).FindAllStringSubmatch(text, -1) {
		if strings.Contains(frame[1], "-packages") || strings.Contains(frame[1], "/lib/python") {
			continue
		}
		if e.Where = frame[1] + ":" + frame[2]; e.Script == "" {
			e.Script = frame[1]
		}
	}
}

func (e *Error) readSizes(words string) {
	if counts := regexp.MustCompile(`shape '?\[([-\d, ]+)\]'? is invalid for input of size (\d+)`).FindStringSubmatch(words); counts != nil {
		e.compareCounts(counts[1], counts[2])
	} else if counts := regexp.MustCompile(`array of size (\d+) into shape \(([-\d, newaxis]+)\)`).FindStringSubmatch(words); counts != nil {
		e.compareCounts(strings.ReplaceAll(counts[2], "newaxis", "-1"), counts[1])
	}
	layouts := layoutsIn(words)
	if len(layouts) != 2 {
		return
	}
	e.Layouts = []string{layouts[0].String(), layouts[1].String()}
	a, b := layouts[0], layouts[1]
	if !slices.Equal(a.sizes, b.sizes) || len(a.strides) != len(a.sizes) || len(b.strides) != len(a.sizes) {
		return
	}
	var differ []int
	for d, size := range a.sizes {
		if size != "1" && a.strides[d] != b.strides[d] {
			differ = append(differ, d)
		}
	}
	if differ != nil {
		e.Meaning = fmt.Sprintf("The strides differ in %s, so the elements are in another order. %s", diag.Numbered("dim", differ), e.Meaning)
		return
	}
	e.Meaning = "The strides differ only in dims of size 1, so the elements are in the same order in memory. The results are right."
	e.Fix = "You can ignore this warning. It often goes away if you call contiguous() after the permute or transpose next to the layer."
}

func (e *Error) compareCounts(shape, count string) {
	has, err := strconv.ParseInt(count, 10, 64)
	product, isOpen := int64(1), false
	if len(items(shape)) == 0 {
		return
	}
	for _, item := range items(shape) {
		size, sizeErr := strconv.ParseInt(item, 10, 32)
		if isOpen = isOpen || size < 0; sizeErr != nil || err != nil || fmt.Sprint(size) != item || product > 1<<31 {
			return
		} else if size >= 0 {
			product *= size
		}
	}
	relation := fmt.Sprintf("The shape holds %d elements, and the tensor has %d.", product, has)
	if first, err := strconv.ParseInt(items(shape)[0], 10, 64); err == nil && first > 1 && has%first == 0 && len(items(shape)) > 1 {
		relation += fmt.Sprintf(" If the first size, %d, is right, the others must multiply to %d.", first, has/first)
	}
	if isOpen {
		relation = fmt.Sprintf("The tensor has %d elements, which is not a multiple of %d, the product of the sizes other than -1.", has, product)
	}
	e.Meaning, e.Example = relation+" "+e.Meaning, fmt.Sprintf("(%d,) | reshape %s", has, strings.Join(items(shape), " "))
}

type layout struct{ sizes, strides []string }

func (l layout) String() string {
	return fmt.Sprintf("[%s] strides=[%s]", strings.Join(l.sizes, ", "), strings.Join(l.strides, ", "))
}

func items(list string) []string { return strings.Fields(strings.ReplaceAll(list, ",", " ")) }

func layoutsIn(text string) (layouts []layout) {
	const list = `\s*=\s*\[([\d,\s]*)\]`
	for _, match := range regexp.MustCompile(`sizes\(\)`+list+`,?\s*(?:\w+\.)?strides\(\)`+list).FindAllStringSubmatch(text, -1) {
		layouts = append(layouts, layout{items(match[1]), items(match[2])})
	}
	return layouts
}

// Layouts finds each "sizes() = [64, 3], strides() = [1, 64]" in a text, and writes it as a chain's source.
func Layouts(text string) (sources []string) {
	if !strings.Contains(text, "strides()") { // spares each diff the compiling of a regexp
		return nil
	}
	for _, l := range layoutsIn(text) {
		sources = append(sources, l.String())
	}
	return sources
}

// Commands returns what to type next, each with its purpose.
func (e *Error) Commands() (commands [][2]string) {
	add := func(purpose string, words ...string) {
		commands = append(commands, [2]string{purpose, diag.Hint{}.Command(append([]string{"tlayout"}, words...), diag.Flags{})})
	}
	if e.Traceable {
		add("to find the line that made this layout, run your program under trace", "trace", "--", "python", cmp.Or(e.Script, "your_script.py"))
	}
	if e.Layouts != nil {
		add("to compare the two layouts", "diff", e.Layouts[0], e.Layouts[1])
	} else if e.Example != "" {
		add("to see a small example", "explain", e.Example)
	}
	return commands
}
