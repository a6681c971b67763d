package rawjson

import (
	"encoding/json"
	"maps"
	"testing"
)

func FuzzJSONMembers(f *testing.F) {
	f.Add(`{}`)
	f.Add(`{"key": 1, "k\u0065y": 2, "\/\ud83d\ude00\n": 3}`)
	f.Add(` { "a\"}" : [1, {"b": ",]:"}] , "\u00e9\\": "x", "": null, "": -1.5e3 } `)
	f.Fuzz(func(t *testing.T, text string) {
		object, err := Parse([]byte(text))
		if err != nil || !object.IsObject() {
			return
		}
		var want map[string]json.RawMessage
		if err := json.Unmarshal([]byte(text), &want); err != nil {
			t.Fatal(err)
		}
		got := map[string]Value{}
		for key, value := range object.Members() {
			got[key.Text()] = value
		}
		if got := object.Get("key"); string(got) != string(want["key"]) {
			t.Errorf("got %q for key, want %q", got, want["key"])
		}
		if !maps.EqualFunc(got, want, func(a Value, b json.RawMessage) bool { return string(a) == string(b) }) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
