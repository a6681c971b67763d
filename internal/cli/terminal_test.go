package cli

import "testing"

func TestLocaleExcludesUTF8(t *testing.T) {
	for _, c := range []struct {
		all, ctype, lang string
		want             bool
	}{
		{"", "", "", false},
		{"", "", "C", true},
		{"", "", "C.UTF-8", false},
		{"", "", "zh_CN.utf8", false},
		{"", "", "zh_CN.GBK", true},
		{"", "UTF-8", "C", false},
		{"POSIX", "UTF-8", "en_US.UTF-8", true},
	} {
		t.Setenv("LC_ALL", c.all)
		t.Setenv("LC_CTYPE", c.ctype)
		t.Setenv("LANG", c.lang)
		if got := localeExcludesUTF8(); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
