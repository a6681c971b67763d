package dim

import "testing"

func TestImportUsesTheOtherEnvsNames(t *testing.T) {
	build := func(e *Env) Dim { return e.Name("A").Mul(e.Name("B").Add(Of(1)).FloorDiv(Of(2))).Add(Of(3)) }
	from, to := new(Env), new(Env)
	to.Name("B") // so that the names are declared in another order
	if foreign := build(from); Identical(foreign, build(to)) || !Identical(to.Import(foreign), build(to)) {
		t.Errorf("%v is imported as %v", foreign, to.Import(foreign))
	}
}
