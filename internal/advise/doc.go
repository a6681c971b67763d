// Package advise follows elements through views and copies. From that it finds cheaper chains that give the same
// elements ([Fixes]), compares two chains ([Compare]), and tells where one element came from ([Origin]).
//
// # Following elements
//
// Each file here builds on those before it.
//
//	lineage.go    the steps of a report that lead from one tensor to a result
//	piece.go      a piece: a layout, or its inverse, as a map between integers
//	compose.go    the algebra that makes one piece of two
//	trail.go      a trail: the map from a lineage's result back to its start, composed as far as algebra goes
//	enumerate.go  single numbers put through a trail, where algebra has left more than one piece
//
// Two questions are put to trails, and either may stay undecided:
//
//	view.go       could a result be a strided view of its input?
//	same.go       do two results hold the same elements in the same places?
//
// Origin, in origin.go, needs no trail: it takes one element back step by step, and so also through a join of
// several tensors, where a lineage ends.
//
// # Comparing
//
// diff.go puts the second question to two reports, and compares their shapes and layouts. diff_inputs.go says
// whether their inputs can be taken for one tensor.
//
// # Fixes
//
// A fix is guessed as the text of a chain, replayed by the engine, and kept only if the second question says yes.
// So a fault in a guess can lose a fix, but cannot give a wrong one.
//
//	fixes.go             the advice as a whole
//	fixes_subject.go     the program to advise on, with reshape in place of a rejected view
//	fixes_candidates.go  guesses that drop copies, or take new ops from rewrite.go
//	fixes_restore.go     guesses that store the input in another order
//	fixes_search.go      replaying the guesses, and choosing among those that hold
//	fixes_changes.go     what a fix changes besides the cost
//	fixes_operand.go     the program's own name for the tensor that a fix is written over
//	spell.go             a lineage's own steps as stages and as Python
//	rewrite.go           new stages for a piece: views, and at most one copy
//	rewrite_carve.go     the views: splits, slices, diagonals, flips
//	rewrite_script.go    each stage in a framework's words
//
// # Named sizes
//
// All of the above runs in one case of the named sizes, whose dim.Env answers every comparison; only enumeration
// needs numbers. fixes_named.go and diff_named.go run it once in each case, and sum the answers up as conditions.
package advise
