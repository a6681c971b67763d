package check

import "slices"

// Target is one thing that was checked, such as a chain or a tensor. It is a test case in JUnit.
type Target struct {
	File       string
	Name       string // may be empty
	Line       int    // may be 0
	Assertions int    // how many were tested
	Findings   []Finding
	IsCall     bool // it is one call of a Python file
	// Uncounted marks a target that is left out of the count, such as a file that could not be read.
	Uncounted bool
}

// HasError reports whether some finding of the target has no answer.
func (t *Target) HasError() bool {
	return slices.ContainsFunc(t.Findings, func(f Finding) bool { return f.Error })
}

// Results is all that a run checked, passes included.
type Results struct {
	Noun    string // what a target is, for the closing count: "chain", "tensor"
	Against string // the limits that were tested, if not assertions: "the baseline"
	Targets []Target
	// More, if it is set, checks further targets while a report is written. They are counted and not kept, so memory
	// does not grow with them, and the results can be read only once.
	More func(report func(*Target))

	reported Totals // of More
}

// AddError records a finding that kept something from being checked at all.
func (r *Results) AddError(finding Finding) {
	finding.Error = true
	r.Targets = append(r.Targets, Target{File: finding.At.File, Line: finding.At.Line, Findings: []Finding{finding}, Uncounted: true})
}

// Each visits every target, in order.
func (r *Results) Each(visit func(*Target)) {
	for i := range r.Targets {
		visit(&r.Targets[i])
	}
	if r.More != nil {
		r.More(func(target *Target) {
			r.reported.add(target)
			visit(target)
		})
	}
}

// EachFinding visits the findings of every target, in order.
func (r *Results) EachFinding(visit func(*Finding)) {
	r.Each(func(target *Target) {
		for i := range target.Findings {
			visit(&target.Findings[i])
		}
	})
}

// Findings lists what EachFinding visits.
func (r *Results) Findings() (findings []Finding) {
	r.EachFinding(func(f *Finding) { findings = append(findings, *f) })
	return findings
}

// Totals are the counts of a run.
type Totals struct {
	Targets    int
	Checked    int // targets that had no error
	Calls      int // how many of those are calls
	Assertions int
	Failures   int // findings whose answer is no
	Errors     int // findings without an answer
}

// Totals counts the results so far.
func (r *Results) Totals() Totals {
	totals := r.reported
	for i := range r.Targets {
		totals.add(&r.Targets[i])
	}
	return totals
}

func (t *Totals) add(target *Target) {
	t.Targets, t.Assertions = t.Targets+1, t.Assertions+target.Assertions
	if !target.Uncounted && !target.HasError() {
		if t.Checked++; target.IsCall {
			t.Calls++
		}
	}
	for i := range target.Findings {
		if target.Findings[i].Error {
			t.Errors++
		} else {
			t.Failures++
		}
	}
}
