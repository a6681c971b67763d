package trace

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"reflect"
	"strings"
	"testing"
)

func site(line int, function, code string, bytes int64) Site {
	return Site{Location: Location{"model.py", line, function, code}, Op: "reshape", Phase: "forward", Calls: 1, BytesCopied: bytes}
}

func TestWhatCountsAsGrowth(t *testing.T) {
	a, b := site(10, "forward", "a = x.reshape(-1)", 100), site(20, "forward", "b = y.reshape(-1)", 40)
	backward := a
	backward.Phase = "backward"
	with := func(s Site, op string) Site { s.Op = op; return s }
	type change struct{ line, before, after int64 }
	for name, test := range map[string]struct {
		now  []Site
		want []change
	}{
		"unchanged":                  {[]Site{a, b}, nil},
		"gone":                       {nil, nil},
		"shrunk":                     {[]Site{site(10, "forward", a.Code, 99)}, nil},
		"shifted and swapped":        {[]Site{site(20, "forward", a.Code, 100), site(10, "forward", b.Code, 40)}, nil},
		"edited":                     {[]Site{a, site(20, "forward", "c = y.reshape(-1)", 40)}, nil},
		"both edited":                {[]Site{site(10, "forward", "c", 100), site(20, "forward", "d", 40)}, nil},
		"split into layouts":         {[]Site{site(10, "forward", a.Code, 60), site(10, "forward", a.Code, 40)}, nil},
		"grown":                      {[]Site{site(11, "forward", a.Code, 101)}, []change{{11, 100, 101}}},
		"grown by a layout":          {[]Site{a, site(10, "forward", a.Code, 1)}, []change{{10, 100, 101}}},
		"edited and grown":           {[]Site{a, site(20, "forward", "c", 41)}, []change{{20, 40, 41}}},
		"new":                        {[]Site{a, b, site(30, "forward", "c", 1)}, []change{{30, 0, 1}}},
		"new in the backward":        {[]Site{backward}, []change{{10, 0, 100}}},
		"moved to a helper":          {[]Site{site(10, "helper", a.Code, 100)}, nil},
		"repeated in a helper":       {[]Site{a, site(30, "helper", a.Code, 100)}, []change{{30, 0, 100}}},
		"new elsewhere":              {[]Site{site(10, "helper", "c", 100)}, []change{{10, 0, 100}}},
		"edited in a renamed class":  {[]Site{site(10, "New.forward", "c", 100)}, nil},
		"another op, the same bytes": {[]Site{with(site(10, "forward", "c", 100), "clone")}, nil},
		"another op, other bytes":    {[]Site{with(site(10, "forward", "c", 99), "clone")}, []change{{10, 0, 99}}},
		"one edited, one new":        {[]Site{a, site(20, "forward", "c", 40), site(21, "forward", "d", 5)}, []change{{21, 0, 5}}},
		"a saving elsewhere does not pay for growth": {
			[]Site{site(20, "forward", b.Code, 41)}, []change{{20, 40, 41}},
		},
	} {
		var got []change
		for _, r := range (&Report{Sites: test.now}).compare(&Report{Sites: []Site{a, b}}, false) {
			if r.BytesCopied > r.before {
				got = append(got, change{int64(r.Sites[0].Line), r.before, r.BytesCopied})
			}
		}
		if !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}

func TestGrowthPerCall(t *testing.T) {
	run := func(calls, operand, call int64) *Report {
		s := site(10, "forward", "a @ b", calls*operand)
		s.Calls, s.BytesPerCall = calls, call
		return &Report{Sites: []Site{s}}
	}
	for name, test := range map[string]struct {
		before, now *Report
		grows       bool
	}{
		"more calls":                      {run(2, 50, 50), run(9, 50, 50), false},
		"fewer, larger calls":             {run(9, 50, 50), run(1, 51, 51), true},
		"a second operand":                {run(2, 50, 50), run(4, 50, 100), true},
		"a baseline without a call's sum": {run(4, 50, 0), run(4, 50, 100), false},
	} {
		if c := test.now.compare(test.before, true)[0]; c.now > c.before != test.grows {
			t.Errorf("%s: %d bytes against %d", name, c.now, c.before)
		}
	}
}

// The fixtures were saved by the first release. Never regenerate them: users have files like them in their repositories.
func TestVersion1BaselinesOpenWhole(t *testing.T) {
	for path, sites := range map[string]int{"testdata/baseline-v1.json": 11, "testdata/baseline-v1-every-field.json": 67} {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		baseline, err := ReadBaseline(bytes.NewReader(text))
		if err != nil || len(baseline.Sites) != sites {
			t.Fatalf("%s: got %v, want %d sites", path, err, sites)
		}
		again, err := json.Marshal(baseline)
		if err != nil {
			t.Fatal(err)
		}
		var saved, read struct{ Sites []map[string]any }
		if err := errors.Join(json.Unmarshal(text, &saved), json.Unmarshal(again, &read)); err != nil {
			t.Fatal(err)
		}
		for i, site := range saved.Sites {
			for field, want := range site {
				if got := read.Sites[i][field]; !reflect.DeepEqual(got, want) {
					t.Errorf("%s: site %d has %s %v, want %v", path, i, field, got, want)
				}
			}
		}
	}
}

func TestGrowthFromAVersion1Baseline(t *testing.T) {
	file, err := os.Open("testdata/baseline-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	baseline, err := ReadBaseline(file)
	if err != nil {
		t.Fatal(err)
	}
	now := Site{
		Location: Location{"models.py", 99, "ConvNet.forward", "return torch.as_tensor(self.head(x.flatten(1)))"},
		Op:       "flatten", Phase: "forward", BytesCopied: 16385,
	}
	if got := (&Report{Sites: []Site{now}}).compare(baseline, false); len(got) != 1 || got[0].before != 16384 {
		t.Errorf("got %+v, want growth from 16384 bytes", got)
	}
}

func TestBadBaselines(t *testing.T) {
	for text, want := range map[string]string{
		``: "it is not JSON",
		"loss 0.5\n" + `{"schema": 1, "sites": []}`: "it is not JSON",
		`{"schema": 1, "steps": []}`:                "not a trace report",
		`{"sites": []}`:                             "not a trace report",
		`{"schema": 1, "sites": 3}`:                 "not a trace report",
		`{"schema": 2, "sites": {}}`:                "its schema is 2",
	} {
		if _, err := ReadBaseline(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestLimitsOnABaseline(t *testing.T) {
	withSites := func(n int) []byte { return []byte(`{"schema": 1, "sites": [{}` + strings.Repeat(",{}", n-1) + "]}") }
	if err := checkOutline(withSites(maxBaselineSites)); err != nil {
		t.Errorf("at the limit on sites: %v", err)
	}
	long := bytes.Repeat([]byte("x"), maxBaselineSize+1)
	if err := checkOutline(long[1:]); !errors.Is(err, ErrNotReport) {
		t.Errorf("at the limit on size, it is not parsed: %v", err)
	}
	for cause, past := range map[string][]byte{"limit of 64 MiB": long, "limit of 500000 sites": withSites(maxBaselineSites + 1)} {
		if _, err := ReadBaseline(bytes.NewReader(past)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("past the %s: got %v", cause, err)
		}
	}
}

func TestTheTotalMayReachItsLimit(t *testing.T) {
	report := &Report{BytesCopied: 100, Sites: []Site{site(10, "forward", "a", 100)}}
	for limit, want := range map[int64]int{100: 0, 99: 1} {
		if got := checkTotal(report, limit).Findings; len(got) != want {
			t.Errorf("a limit of %d: got %+v", limit, got)
		}
	}
}

func TestBaselineWithByteOrderMark(t *testing.T) {
	if _, err := ReadBaseline(strings.NewReader("\ufeff" + `{"schema": 1, "sites": []}` + "\r\n")); err != nil {
		t.Error(err)
	}
}
