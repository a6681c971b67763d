package ops

// ArrayLike says what NumPy makes an array of, where it is given for some parameter.
type ArrayLike uint8

const (
	NoArray         ArrayLike = iota
	ListsAndNumbers           // nested lists, and numbers too
	ListsOnly                 // a number stays one, so that its type counts for less in promotion
	Integers                  // the parameter takes integers, which may come in an array
	EachItem                  // the parameter takes a sequence of arrays
)

// ArrayLikeAt returns the ArrayLike of the parameter that has this keyword, or else this position.
func (op *Op) ArrayLikeAt(position int, keyword string) ArrayLike {
	params := op.params()
	for i := range params {
		p := &params[i]
		if keyword == "" && (p.variadic && (i != position || !p.kind.isList()) || p.keywordOnly) {
			break
		}
		if keyword == "" && i != position || keyword != "" && !p.hasKeyword(keyword) {
			continue
		}
		switch p.kind {
		case tensorKind:
			return ListsAndNumbers
		case operandKind:
			return ListsOnly
		case tensorsKind:
			return EachItem
		case intsKind, sizesKind:
			return Integers
		}
	}
	return NoArray
}
