package eval

import (
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/python/interp"
	"github.com/tlayout/tlayout/internal/syntax"
)

// print is Python's print.
func print(th *interp.Thread, args interp.Args) Value {
	m, words := hostOf(th), []string{}
	option := func(name, usual string) string {
		if v, _ := args.Keyword(name); v != nil {
			return th.Text(v)
		}
		return usual
	}
	text := th.Worded(func() string {
		length, separator := 0, option("sep", " ")
		for _, v := range args.Values() {
			if m.printed == nil && interp.Is[*tensor](v) && v.(*tensor).lost == nil {
				m.printed = v
			}
			words = append(words, th.Str(v))
			length += len(words[len(words)-1]) + len(separator)
			m.checkOutput(length - len(separator))
		}
		return strings.Join(words, separator) + option("end", "\n")
	})
	if file, _ := args.Keyword("file"); file != nil {
		th.CallMethod(file, "write", text)
		return nil
	}
	line := th.Str(text)
	m.checkOutput(len(line))
	m.output.WriteString(line)
	return nil
}

func (m *machine) checkOutput(more int) {
	if m.output.Len()+more > syntax.MaxText {
		m.output.Reset()
		m.Stop(diag.Errorf(diag.Limit, "the program prints more than 1 MiB"))
	}
}
