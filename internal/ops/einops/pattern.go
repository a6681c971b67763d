package einops

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// axis is an elementary axis of an einops pattern.
type axis struct {
	name   string // unique on its side; an anonymous axis gets one that no other side can have
	length int64  // of an anonymous axis; otherwise 0
}

const ellipsis = "..."

// side is one side of the arrow: a group of axes for each dim. 1 and () are empty groups.
type side struct {
	groups          [][]axis
	ellipsisInGroup bool
}

func badPattern(format string, args ...any) error {
	return ops.Raise(ops.EinopsError, ops.BadArgument, "in the pattern, "+format, args...)
}

func parsePattern(pattern string) (left, right side, err error) {
	pattern = strings.NewReplacer("…", ellipsis, "→", "->").Replace(syntax.Fold(pattern))
	sides := strings.Split(pattern, "->")
	if len(sides) != 2 {
		return left, right, badPattern("there must be exactly one ->")
	}
	if left, err = parseSide(sides[0], "left"); err == nil {
		right, err = parseSide(sides[1], "right")
	}
	return left, right, err
}

func parseSide(text, which string) (side, error) {
	var side side
	inGroup := false
	spaced := strings.NewReplacer("(", " ( ", ")", " ) ").Replace(text)
	for i, word := range strings.Fields(spaced) {
		const mostWords = 8 * layout.MaxRank
		switch {
		case i > mostWords:
			return side, diag.Errorf(diag.Limit, "the pattern has more axes than the limit of %d dims allows", layout.MaxRank)
		case word == "(" && inGroup:
			return side, badPattern("parentheses cannot nest")
		case word == ")" && !inGroup:
			return side, badPattern("a ) closes nothing")
		case word == ")":
			inGroup = false
			continue
		case !inGroup:
			side.groups = append(side.groups, nil)
		}
		if word == "(" {
			inGroup = true
		} else if err := side.add(word, which+strconv.Itoa(i), inGroup); err != nil {
			return side, err
		}
	}
	if inGroup {
		return side, badPattern("a ( is never closed")
	}
	return side, nil
}

// add puts an axis in the side's last group.
func (s *side) add(word, place string, inGroup bool) error {
	a := axis{name: word}
	length, err := strconv.ParseUint(word, 10, 63)
	switch {
	case err == nil && length == 0:
		return badPattern("an anonymous axis cannot have length 0")
	case err == nil && length == 1:
		return nil
	case err == nil:
		a = axis{name: word + " at " + place, length: int64(length)}
	case s.has(word):
		return badPattern("%s appears twice on one side", word)
	case word == ellipsis:
		s.ellipsisInGroup = inGroup
	case !isAxisName(word):
		return badPattern("%q is not a valid name for an axis", diag.Clip(word))
	}
	last := len(s.groups) - 1
	s.groups[last] = append(s.groups[last], a)
	return nil
}

func isAxisName(word string) bool {
	isInvalid := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return !strings.ContainsFunc(word, isInvalid) && !unicode.IsDigit([]rune(word)[0]) && word == strings.Trim(word, "_")
}

func (s *side) axes() []axis { return slices.Concat(s.groups...) }

func (s *side) has(name string) bool {
	return slices.ContainsFunc(s.axes(), func(a axis) bool { return a.name == name })
}

// regroups reports whether some dim is not exactly one axis, which is when einops calls reshape.
func (s *side) regroups() bool {
	return slices.ContainsFunc(s.groups, func(group []axis) bool { return len(group) != 1 })
}

// expandEllipsis replaces "..." with count axes.
func (s *side) expandEllipsis(count int) {
	var spelled []axis
	var alone [][]axis
	for i := range count {
		spelled = append(spelled, axis{name: ellipsis + strconv.Itoa(i)})
		alone = append(alone, spelled[i:i+1:i+1])
	}
	for g, group := range s.groups {
		switch i := slices.Index(group, axis{name: ellipsis}); {
		case i >= 0 && s.ellipsisInGroup:
			s.groups[g] = slices.Replace(group, i, i+1, spelled...)
		case i >= 0:
			s.groups = slices.Replace(s.groups, g, g+1, alone...)
			return
		}
	}
}

// onlyOn lists the axes of one side that the other lacks.
func (s *side) onlyOn(other *side) []axis {
	return slices.DeleteFunc(s.axes(), func(a axis) bool { return other.has(a.name) })
}

func (a axis) String() string {
	name, _, _ := strings.Cut(a.name, " ")
	if strings.HasPrefix(name, ellipsis) {
		return ellipsis
	}
	return name
}
