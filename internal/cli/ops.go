package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
	"github.com/tlayout/tlayout/internal/python/lib"
	"github.com/tlayout/tlayout/internal/render/json"
	"github.com/tlayout/tlayout/internal/render/text"
)

func newOpsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ops [NAME...]",
		Short: "List the ops, their arguments, and whether they can copy",
		Example: `  tlayout ops
  tlayout ops reshape
  tlayout ops --search "column-major"
  tlayout ops --names --framework numpy`,
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return opNames(allOps()), cobra.ShellCompDirectiveNoFileComp
		},
	}
	framework := addChoice(cmd, "framework", "", "list only one framework's ops", string(ops.Torch), string(ops.NumPy))
	search := cmd.Flags().StringP("search", "s", "", "list only the ops that have all of these words in their names, family or description")
	names := cmd.Flags().Bool("names", false, "list only the names, by family")
	output := addOutputFlags(cmd, tableFormat, jsonFormat, markdownFormat)
	refuse := func(err *diag.Error) error { return output.refuse(graph.FailureAt(&diag.Source{}, err)) }
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		list := slices.DeleteFunc(allOps(), func(op *ops.Op) bool {
			return framework.value != "" && string(op.Framework) != framework.value || !mentionsAll(op, *search)
		})
		if len(list) == 0 {
			return refuse(diag.Errorf(diag.Unsupported, "no op matches %s", diag.Clip(*search)).WithHint("list the ops with %s", flagNames[diag.OpList]))
		}
		draw := func(p *text.Page) { p.OpList(list, *search == "") }
		if *names {
			draw = func(p *text.Page) { p.OpNames(list) }
		}
		if len(args) > 0 {
			var named []*ops.Op
			for _, name := range args {
				found := opsNamed(list, name[strings.LastIndex(name, ".")+1:]) // people write F.pad
				if written := slices.DeleteFunc(slices.Clone(found), func(op *ops.Op) bool { return !isWritten(op, name) }); len(written) > 0 {
					found = written
				}
				if len(found) == 0 {
					return refuse(diag.Errorf(diag.Unsupported, "unknown op %s", name).WithHint("list the ops with %s", flagNames[diag.OpList]).Suggesting(name, opNames(list)))
				}
				named = append(named, found...)
			}
			list, draw = named, func(p *text.Page) {
				for _, op := range named {
					p.Op(op)
				}
			}
		}
		if output.format() == jsonFormat {
			return output.write(json.Ops(list))
		}
		return output.print(draw)
	}
	return cmd
}

// allOps lists the ops that are written in Go, and then those of the Python library.
func allOps() []*ops.Op { return slices.Concat(catalog.All(), lib.Ops()) }

// opsNamed picks the ops with exactly this name, or failing that, with it in any case.
func opsNamed(list []*ops.Op, name string) []*ops.Op {
	if exact := slices.DeleteFunc(slices.Clone(list), func(op *ops.Op) bool { return !ops.HasWord(op.Names, name) }); len(exact) > 0 {
		return exact
	}
	return slices.DeleteFunc(slices.Clone(list), func(op *ops.Op) bool { return !ops.HasWord(strings.ToLower(op.Names), strings.ToLower(name)) })
}

// isWritten reports whether Python has the op under a dotted name, such as linalg.norm.
func isWritten(op *ops.Op, name string) bool {
	module := name[:strings.LastIndex(name, ".")+1]
	return strings.Contains(op.Python(), module+op.Name())
}

func mentionsAll(op *ops.Op, words string) bool {
	about := strings.ToLower(strings.Join([]string{op.Names, op.Family, op.Help, op.Python()}, " "))
	return !slices.ContainsFunc(strings.Fields(strings.ToLower(words)), func(word string) bool { return !strings.Contains(about, word) })
}

// opNames lists the ops' names and aliases once each, without the operators.
func opNames(list []*ops.Op) []string {
	var names []string
	for _, op := range list {
		names = append(names, strings.Fields(op.Names)...)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return strings.ContainsAny(name, "+-*/%@<>=&|^~[") })
}
