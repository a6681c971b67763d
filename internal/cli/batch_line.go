package cli

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
)

// request is a line of a batch that is JSON.
type request struct {
	Input     *string
	Framework string
	Let       map[string]json.RawMessage
}

// runLine runs one line of a batch: a chain, Python, or a request.
func runLine(line *diag.Source, options eval.Options) *graph.Graph {
	if !strings.HasPrefix(strings.TrimSpace(line.Text), "{") {
		return eval.Explain(line, options)
	}
	var r request
	framework := choice{string(options.Framework), []string{string(ops.Torch), string(ops.NumPy)}}
	err := json.Unmarshal([]byte(line.Text), &r)
	if err == nil && r.Input == nil {
		err = errors.New(`it has no "input"`)
	} else if err == nil && r.Framework != "" && framework.Set(r.Framework) != nil {
		err = errors.New(`"framework" must be ` + framework.list())
	}
	if err != nil {
		return eval.Unrun(line, options, graph.FailureAt(line, diag.Errorf(diag.Syntax, "this line is not a valid request: %v", err).
			WithHint(`write it as in {"input": "x.T", "framework": "torch", "let": {"x": "3x4"}}`)))
	}
	options.Framework = ops.Framework(framework.value)
	source := argumentSource(*r.Input)
	options, failure := withLets(options, r.bindings())
	if failure != nil {
		return eval.Unrun(source, options, failure)
	}
	return runText(source, options)
}

// bindings writes each as --let takes it.
func (r *request) bindings() (lets []string) {
	for _, name := range slices.Sorted(maps.Keys(r.Let)) {
		value := string(r.Let[name])
		if constant, ok := map[string]string{"true": "True", "false": "False", "null": "None"}[value]; ok {
			value = constant
		} else {
			_ = json.Unmarshal(r.Let[name], &value) // A number or a list is kept as it is written.
		}
		lets = append(lets, name+"="+value)
	}
	return lets
}
