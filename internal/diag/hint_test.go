package diag

import "testing"

func TestHintText(t *testing.T) {
	flags := Flags{Binding: "-b", Framework: "-f"}
	for _, test := range []struct {
		hint Hint
		want string
	}{
		{Hint{}, ""},
		{Hint{Meant: "view"}, "did you mean view?"},
		{Hint{Meant: "xs", Advice: "bind it", Setting: Binding}, "did you mean xs? If not, bind it with -b"},
		{Set("switch", Framework, "numpy"), "switch with -f numpy"},
		{Set("bind both", Binding, "B=2", "T=2"), "bind both with -b B=2 -b T=2"},
		{Bind("bind it", "x=8", "f()=3x4"), "bind it, as in -b x=8 or -b 'f()=3x4'"},
		{Bind("bind it", "x=%s 'a'"), `bind it, as in -b 'x=%s '\''a'\'''`},
	} {
		if got := test.hint.Text(flags); got != test.want {
			t.Errorf("%+v\n got %s\nwant %s", test.hint, got, test.want)
		}
	}
}

func TestErrorNamesNoFlag(t *testing.T) {
	err := Errorf(Unsupported, "no such op").With(Set("switch to NumPy", Framework, "numpy"))
	if got, want := err.Error(), "no such op; switch to NumPy"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCommandCanBePasted(t *testing.T) {
	got := Set("bind", Binding, "x=(2, 3)").Command([]string{"t", "a = 'b'\nc", "", "--", "-x"}, Flags{Binding: "-b"})
	if want := `t $'a = \'b\'\nc' '' -b 'x=(2, 3)' -- -x`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
