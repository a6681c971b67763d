package json

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestEveryByteSurvivesAtEveryPlaceInAString(t *testing.T) {
	for r := range rune(0x180) {
		for before := range 18 {
			text, w := strings.Repeat("a", before)+string(r)+strings.Repeat("~", 17-before), new(writer)
			var read string
			if w.string(text); json.Unmarshal(w.text, &read) != nil || read != text {
				t.Fatalf("%q is written as %s", text, w.text)
			}
			if isControl := r >= 0x7f && r < 0xa0; isControl && strings.ContainsRune(string(w.text), r) || !utf8.Valid(w.text) {
				t.Fatalf("%q is not escaped", text)
			}
		}
	}
}
