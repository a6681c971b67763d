package checkpoint

import (
	"fmt"
	"strings"

	"github.com/tlayout/tlayout/internal/checkpoint/pickle"
)

// unlabelled stands for a value that has no short spelling.
const unlabelled = "?"

// label writes a dict's key as part of a name.
func label(key pickle.Value) string {
	const longestTuple = 8
	items := pickle.Items(key)
	if len(items) == 0 || len(items) > longestTuple {
		return scalarLabel(key)
	}
	labels := make([]string, len(items))
	for i, item := range items {
		labels[i] = fmt.Sprintf("%.64s", scalarLabel(item))
	}
	return "(" + strings.Join(labels, ",") + ")"
}

func scalarLabel(key pickle.Value) string {
	switch key := key.(type) {
	case string:
		return key
	case int64, float64:
		return fmt.Sprint(key)
	case bool:
		if key {
			return "True"
		}
		return "False"
	case nil:
		return "None"
	case pickle.Global:
		return key.Name
	}
	return unlabelled
}
