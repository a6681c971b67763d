// Package edit finds changes to a program's source that make it copy less, or that repair a layout error.
//
// A change rewrites one expression, and so every step that the expression made. The search tries changes on the graph,
// where it runs again only the steps that they reach. It keeps a set of them that copies least and that nothing in the
// graph, or in the code around it, forbids. Last, the edited program itself has to pass its Program's proof.
package edit

import (
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
)

// Edit replaces a span of a file.
type Edit struct {
	graph.Place
	Text    string
	Message string // what to do, in lower case and without a full stop
	// BytesSaved is what it saves once the edits before it are made. It is zero for a repair, and for an edit that only
	// Serves the one before it.
	BytesSaved dim.Dim
	Serves     bool
	Continues  bool          // it only completes the text of the edit before it
	Notes      []string      // sentences on what else changes
	Reaches    []graph.Place // the steps that it changes
	AlsoSaves  []string      // the kinds of copy that it saves besides layout copies, as trace names them
}

// Advice is something better that is not an edit.
type Advice struct {
	graph.Place
	Message  string
	Bytes    dim.Dim // that it is about
	Withheld bool    // it says why an edit is not made
}

// Plan is all that can be done about a program.
type Plan struct {
	Edits  []Edit // the repairs first
	Advice []Advice
	// Before and After are the bytes that the program copies. What __init__ copies is left out, as that happens once.
	Before, After dim.Dim
	// Failure is why the program has no result even with the repairs. Then there are no other edits.
	Failure *graph.Failure
	Notes   []string // on how far the search and the proof went
}

// Program is a program that can be run with edits, without writing them.
type Program interface {
	// Run returns the graph of the edited program.
	Run(edits []Edit) (*graph.Graph, error)
	// Prove compares the edited program with the latest Run, and with the latest edits that passed.
	Prove(edits []Edit) (Verdict, error)
}

// Verdict is the outcome of a proof. The zero value is a pass.
type Verdict struct {
	Fault  string // as in "the program then fails"
	Blamed int    // the edit that slows the program, counted from 1, or 0
}

// Options set the bounds of a search.
type Options struct {
	// IsOwn reports whether a file may be written.
	IsOwn func(*diag.Source) bool
	// MayChangeFormats allows edits that give a convolution another memory format. Only timing tells if those pay.
	MayChangeFormats bool
	Effort           int // the most ops that the search may run
	Proofs           int // the most sets of edits that may be put to the proof
	MoreRounds       int // how often the edited program may be searched again
}

// The efforts for a command whose job is the edits, and for one that only shows them.
const FullEffort, QuickEffort = 5_000_000, 300_000

// Find repairs a program, and then chooses and proves the edits that save the most.
func Find(program Program, options Options) (*Plan, error) {
	repairs, g, err := repair(program)
	if err != nil {
		return nil, err
	}
	plan := &Plan{Edits: repairs.edits, Advice: repairs.advice, Failure: g.Failure}
	if g.Failure != nil {
		if g.Failure.NoTensor {
			plan.Failure = nil
		}
		return plan, nil
	}
	// The guard judges a change against the code as it stands, so edited code can allow more.
	made := earlier(repairs.edits)
	for round := 0; ; round++ {
		s := newSearch(g, options)
		if round == 0 {
			plan.Before = s.bytesBefore()
		}
		p := &prover{search: s, program: program, earlier: made, proofsLeft: options.Proofs}
		if err := p.choose(); err != nil {
			return nil, err
		}
		s.start(p.accepted)
		plan.Advice, plan.Notes = slices.Clone(repairs.advice), p.notesOnLimits()
		for _, advice := range slices.Concat(s.withheld(), s.betterForms()) {
			advice.Place = made.original(advice.Place)
			plan.Advice = append(plan.Advice, advice)
		}
		if made = made.with(p.edits); len(p.edits) == 0 || round == options.MoreRounds {
			break
		}
		if g, err = program.Run(made); err != nil {
			return nil, err
		}
	}
	plan.Edits, plan.After = made, plan.Before
	for _, e := range plan.Edits {
		plan.After = plan.After.Sub(e.BytesSaved)
	}
	return plan, nil
}
