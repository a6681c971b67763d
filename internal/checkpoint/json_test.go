package checkpoint

import (
	"encoding/json"
	"maps"
	"testing"
)

func FuzzJSONMembers(f *testing.F) {
	f.Add(`{}`)
	f.Add(` { "a\"}" : [1, {"b": ",]:"}] , "\u00e9\\": "x", "": null, "": -1.5e3 } `)
	f.Fuzz(func(t *testing.T, text string) {
		object, err := parseJSON([]byte(text))
		if err != nil || !object.isObject() {
			return
		}
		var want map[string]json.RawMessage
		if err := json.Unmarshal([]byte(text), &want); err != nil {
			t.Fatal(err)
		}
		got := maps.Collect(object.members())
		if !maps.EqualFunc(got, want, func(a jsonValue, b json.RawMessage) bool { return string(a) == string(b) }) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
