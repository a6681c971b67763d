package trace

func explain(observed observedCopy, roots roots) Explanation {
	c := observed.Operand.Source
	for _, v := range observed.Operand.Views {
		c += " | " + v.Step
	}
	return Explanation{Chain: c + " | " + observed.Ending}
}
