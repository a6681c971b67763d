package diag

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/each"
)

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
	AllSteps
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
	Caveat   string   // a sentence that follows the advice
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
	if h.Caveat != "" {
		text += ". " + h.Caveat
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
		typed[i] = strings.TrimSpace(flag + " " + quoted(value))
	}
	return strings.Join(typed, separator)
}

// Command returns the user's command line with the hint's values added, on one line that a shell reads back.
func (h Hint) Command(typed []string, flags Flags) string {
	var added []string
	for _, value := range h.Values {
		added = append(added, flags[h.Setting], value)
	}
	end := slices.Index(typed, "--") // no flag may follow it
	if end < 0 {
		end = len(typed)
	}
	return strings.Join(each.Map(slices.Concat(typed[:end], added, typed[end:]), quoted), " ")
}

// quoted writes a word as it is typed in a POSIX shell.
func quoted(word string) string {
	switch {
	case strings.ContainsAny(word, "\n\r\t"):
		return "$'" + strings.NewReplacer(`\`, `\\`, "'", `\'`, "\n", `\n`, "\r", `\r`, "\t", `\t`).Replace(word) + "'"
	case word == "" || strings.ContainsAny(word, " \"'`\\$&|;<>()[]{}*?!#~"):
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return word
}
