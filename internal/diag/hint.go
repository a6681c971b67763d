package diag

import "strings"

// Setting is something that the user chooses outside the input. Only the command line knows what each is called.
type Setting uint8

const (
	Binding Setting = iota + 1 // gives a name its value
	Call                       // evaluates an expression in a file's namespace
	Framework
	Assertion
	Batch
	MemoryLimit
	OpList
	JSON
	Fixes
	AllFindings
	Top
	settingCount
)

// Flags holds what the user types for each setting. The zero value leaves the flags out of a hint.
type Flags [settingCount]string

// Hint says what to do about an error. The zero value is no hint.
type Hint struct {
	Meant    string   // the word that the user may have mistyped
	Advice   string   // a clause that is complete without the fields below
	Setting  Setting  // the setting with which to follow the advice, if any
	Values   []string // to give the setting, all together
	Examples []string // or to choose from and adapt
	// Rerun asks for the user's whole command with the Values added, so that it can be pasted.
	Rerun bool
}

// Bind advises giving a name a value.
func Bind(advice string, examples ...string) Hint {
	return Hint{Advice: advice, Setting: Binding, Examples: examples}
}

// Set advises a setting, with exactly these values.
func Set(advice string, setting Setting, values ...string) Hint {
	return Hint{Advice: advice, Setting: setting, Values: values}
}

// IsZero reports whether there is no hint.
func (h Hint) IsZero() bool { return h.Meant == "" && h.Advice == "" }

// Text words the hint, with the flags as they are typed in a shell.
func (h Hint) Text(flags Flags) string {
	text, flag := h.Advice, flags[h.Setting]
	switch {
	case len(h.Examples) > 0:
		text += ", as in " + arguments(flag, h.Examples, " or ")
	case flag != "" && len(h.Values) > 0:
		text += " with " + arguments(flag, h.Values, " ")
	case flag != "":
		text += " with " + flag
	}
	switch {
	case h.Meant == "":
		return text
	case text == "":
		return "did you mean " + h.Meant + "?"
	}
	return "did you mean " + h.Meant + "? If not, " + text
}

// After words the hint on the same line as a message.
func (h Hint) After(message string, flags Flags) string {
	if h.IsZero() {
		return message
	}
	return message + "; " + h.Text(flags)
}

func arguments(flag string, values []string, separator string) string {
	typed := make([]string, len(values))
	for i, value := range values {
		if strings.ContainsAny(value, " \t\"'`\\$&|;<>()[]{}*?!#~") {
			value = "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
		}
		typed[i] = strings.TrimSpace(flag + " " + value)
	}
	return strings.Join(typed, separator)
}
