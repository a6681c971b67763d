package interp

import (
	"math"

	"github.com/tlayout/tlayout/internal/dim"
)

// Hash returns something that Go can compare, and that is equal for equal values. It raises if the value has no hash.
func (th *Thread) Hash(v Value) any { return (&hasher{Thread: th}).hash(v) }

type hasher struct {
	*Thread
	named  bool // the value holds a named size
	custom bool // a __hash__ method took part, so different values may have one hash
}

type (
	hashPair  struct{ first, rest any }
	collision struct{ hash any } // a pointer to one replaces a hash that another key has
	sizeHash  string
	noneHash  struct{}
	tupleHash struct{}
	setHash   int
)

const unhashable = "a %s is not hashable, so it cannot be a dict key or a member of a set"

func (h *hasher) hash(value Value) any {
	switch v := value.(type) {
	case nil:
		return noneHash{}
	case Str:
		h.Spend(len(v) / 256)
		return value
	case Int:
		if n, known := v.Int(); known {
			return n
		}
		h.named = true
		return sizeHash(v.String())
	case Bool, Float, Ratio:
		f := h.KnownFloat(v)
		if f == math.Trunc(f) && math.MinInt64 <= f && f < math.MaxInt64 {
			return int64(f)
		}
		return f
	case Tuple:
		var hash any = tupleHash{}
		h.Spend(4 * len(v))
		for _, item := range v {
			h.Nested(func() { hash = hashPair{h.hash(item), hash} })
		}
		return hash
	case *Range:
		return hashPair{RangeType, h.hash(v.essence(h.Thread))}
	case Slice:
		return hashPair{SliceType, h.hash(Tuple{v.Start, v.Stop, v.Step})}
	case *Set:
		if v.Frozen {
			return h.hashOfSet(v)
		}
	case *Method:
		return hashPair{h.identityOf(v.Function), h.identityOf(v.Self)}
	case *Unknown:
		h.Need(v)
	case *Object:
		return h.hashOfObject(v)
	case StandIn:
		return h.hash(v.Plain(h.Thread))
	default:
		if IsScalar(v) {
			return h.hash(v.(Scalar).Number(h.Thread))
		}
		if method, defined := h.Library.Attributes(ClassOf(v))["__hash__"]; !defined || method != nil {
			return h.identify(v)
		}
	}
	h.Mismatch(unhashable, value)
	return nil
}

// hashOfSet does not depend on the order of the items.
func (h *hasher) hashOfSet(set *Set) any {
	h.custom = true
	var sum setHash
	for item := range set.All() {
		n := h.numberOf(h.hash(item))
		sum += setHash(n * n * n)
	}
	return sum
}

func (h *hasher) hashOfObject(o *Object) any {
	switch method, found := o.class.Override("__hash__"); {
	case found && method == nil:
		h.Raise(TypeError, unhashable, o.TypeName())
	case found:
		h.custom = true
		code, _ := h.Convert(o, "__hash__", IntType)
		return h.hash(h.Base(code))
	case o.Base != nil:
		return h.hash(o.Base)
	}
	return o
}

// ID is id(v), as a small number.
func (th *Thread) ID(v Value) Int { return dim.Of(int64(th.numberOf(th.identify(v)))) }

// identify is identityOf where the program gets to see the answer.
func (th *Thread) identify(v Value) any {
	if watched, ok := v.(Watched); ok {
		watched.Identify(th)
	}
	return th.identityOf(v)
}

// numberOf gives each comparable thing a number of its own.
func (th *Thread) numberOf(thing any) int {
	if th.identities == nil {
		th.identities = map[any]int{}
	}
	if th.identities[thing] == 0 {
		th.Spend(4)
		th.identities[thing] = len(th.identities) + 1
	}
	return th.identities[thing]
}
