package eval

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/python/interp"
	"github.com/tlayout/tlayout/internal/syntax"
)

// runPython runs a file or pasted code from the top, and then whatever the user asked to call.
func (m *machine) runPython() {
	if m.hasCalls() {
		// As when it is imported, the file's "if __name__ == '__main__'" block does not run.
		m.main.Name = strings.TrimSuffix(filepath.Base(m.Source.Name), filepath.Ext(m.Source.Name))
	}
	code := m.topLevel()
	if def := m.pastedDef(); def != nil {
		before := slices.Index(m.program.Tree.Statements, syntax.Statement(def))
		m.Exec(code[:before])
		m.enterPasted(def)
		code = code[before:]
	}
	if len(code) > 0 && !m.hasCalls() {
		m.last = code[len(code)-1]
	}
	run := m.Exec
	if m.hasCalls() {
		run = m.runDefinitions
	}
	if exit := m.Catch(interp.SystemExit, func() { run(code) }); exit != nil && !m.isSuccess(exit) {
		panic(exit)
	}
	m.runCalls()
	if stages := m.program.Tree.Then; stages != nil {
		m.continueAsChain(stages)
	}
	if m.options.AtEnd != nil && len(m.Steps) > 0 {
		m.assertAtEnd(m.aboutLatest())
	}
	m.settleResult()
}

func (m *machine) isSuccess(exit *interp.Exception) bool {
	args := m.Items(m.Attr(exit.Object, "args"))
	return len(args) == 0 || !m.Truth(args[0])
}

func (m *machine) hasCalls() bool {
	return m.options.Target != "" || m.options.Calls != nil || m.program.Tree.Calls != nil
}

// pastedDef returns the function that the text is about, or nil. That is a def at its end, if it is the only
// definition or the user has bound names for it.
func (m *machine) pastedDef() *syntax.Function {
	code := m.program.Tree.Statements
	for len(code) > 0 && syntax.Is[*syntax.Directive](code[len(code)-1]) {
		code = code[:len(code)-1]
	}
	if len(code) == 0 || m.hasCalls() {
		return nil
	}
	def, ok := code[len(code)-1].(*syntax.Function)
	if !ok || def.IsLambda || m.options.Lets == nil && len(definitionsIn(code)) > 1 {
		return nil
	}
	return def
}

// definitionsIn lists the names of the classes and functions that statements define.
func definitionsIn(code []syntax.Statement) (names []string) {
	for _, s := range code {
		if def, ok := s.(*syntax.Function); ok && !def.IsLambda {
			names = append(names, def.Name.Text)
		} else if class, ok := s.(*syntax.Class); ok {
			names = append(names, class.Name.Text)
		}
	}
	return names
}

// topLevel returns the statements to run. The body of a pasted def stands in its place, and so shares the bound names.
func (m *machine) topLevel() []syntax.Statement {
	code := m.program.Tree.Statements
	if def := m.pastedDef(); def != nil {
		at := slices.Index(code, syntax.Statement(def))
		return slices.Concat(code[:at], def.Body, code[at+1:])
	}
	return code
}

// enterPasted applies the header of a pasted def.
func (m *machine) enterPasted(def *syntax.Function) {
	for _, decorator := range def.Decorators {
		if m.Frame().Node = decorator; syntax.Is[*syntax.Call](decorator) {
			decorator = decorator.(*syntax.Call).Callee
		}
		name := syntax.Dotted(decorator)
		if name = name[strings.LastIndex(name, ".")+1:]; interp.ChangesBehaviour(name) {
			m.Refuse("tlayout cannot follow the decorator %s", name)
		}
		m.noGrad = m.noGrad || name == "no_grad" || name == "inference_mode"
	}
	for _, p := range def.Params {
		name := p.Name.Text
		switch _, hides := m.Peek(name); {
		case m.letOf(name) != nil:
		case p.Default != nil && hides: // as in def f(n=n)
			m.SetVariable(name, m.Eval(p.Default))
		case p.Default != nil:
			m.main.Attrs.SetNamed(m.Thread, name, pending{&syntax.Let{Source: m.Source, Node: p.Name.Node, Name: name, Value: p.Default}})
		case p.Kind == syntax.VarArgs:
			m.SetVariable(name, interp.Tuple{})
		case p.Kind == syntax.VarKeywords:
			m.SetVariable(name, m.NewDict())
		case !hides:
			m.unboundParams = append(m.unboundParams, name)
		}
	}
}

// runCalls evaluates the target, or the calls of the options, or else those of the file's comments.
func (m *machine) runCalls() {
	if m.options.Target != "" {
		m.takeAsResult(m.callTarget(), true)
	}
	for _, source := range m.options.Calls {
		e, err := syntax.ParseExpression(source.Text)
		if err != nil {
			m.Stop(graph.FailureAt(source, err))
		}
		m.runCall(source, e)
	}
	if m.options.Target == "" && m.options.Calls == nil {
		for _, e := range m.program.Tree.Calls {
			m.runCall(m.Source, e)
		}
	}
}

func (m *machine) runCall(source *diag.Source, e syntax.Expr) {
	var latest Value
	m.Within(m.main, source, func() {
		v := m.evalDeclaring(e, declaring{inShape: true})
		m.Frame().Node = e
		m.takeAsResult(v, true)
		latest = m.Frame().Latest
	})
	if latest != nil {
		m.Frame().Latest = latest
	}
}

// noTensor is the failure of a program that made no step.
func (m *machine) noTensor() *graph.Failure {
	err := diag.Errorf(diag.Syntax, "there is no tensor here").With(diag.Bind("make one, as in torch.zeros(3, 4), or bind one", "x=3x4"))
	if names := definitionsIn(m.program.Tree.Statements); names != nil && !m.hasCalls() {
		target, input := names[len(names)-1], ""
		for _, name := range names {
			if class, _ := m.main.Attrs.Named(name); interp.Is[*interp.Class](class) && isLayer(class.(*interp.Class)) {
				target, input = name, "(torch.empty(B, 3, 32, 32))"
			}
		}
		err = diag.Errorf(diag.Syntax, "this code defines %s, but makes no tensor", someOf(names)).
			With(diag.Hint{Advice: "add ::" + target + " to the file's name, or say what to run", Setting: diag.Call, Examples: []string{target + "(...)" + input}})
	}
	failure := graph.FailureAt(m.Source, err)
	failure.NoTensor = true
	return failure
}

func isLayer(class *interp.Class) bool {
	_, found := class.Override("forward")
	return found
}

// someOf lists the first few names, and counts the rest.
func someOf(names []string) string {
	const mostNamed = 8
	if len(names) > mostNamed {
		names = append(names[:mostNamed:mostNamed], fmt.Sprint(len(names)-mostNamed, " more"))
	}
	return diag.And(names)
}
