package checkpoint

// Inspection is the outcome for one file. An index with some unreadable shards has both a report and an error.
type Inspection struct {
	Path   string
	Report *Report
	Err    error
}

// Survey is the outcome for all the files that were asked for.
type Survey struct {
	Files   []Inspection
	Skipped []string // the files in folders that are no checkpoints
}

// Add reads and analyzes one more file. Only the tensors that selects accepts are reported; all, if it is nil.
func (s *Survey) Add(c Candidate, selects func(name string) bool) {
	file, err := Read(c.Path)
	if c.ignorable(err) {
		s.Skipped = append(s.Skipped, c.Path)
		return
	}
	inspection := Inspection{Path: c.Path, Err: err}
	if file != nil {
		inspection.Report = analyze(file, selects)
	}
	s.Files = append(s.Files, inspection)
}

// Reports returns the reports of the files that have one.
func (s *Survey) Reports() []*Report {
	var reports []*Report
	for _, file := range s.Files {
		if file.Report != nil {
			reports = append(reports, file.Report)
		}
	}
	return reports
}

// Totals are sums over the selected tensors of all files.
type Totals struct {
	Tensors, Findings        int
	StoredBytes, WastedBytes int64
	WasteAtLeast             bool
}

// TotalOf adds up reports.
func TotalOf(reports ...*Report) Totals {
	var total Totals
	for _, r := range reports {
		total.Tensors += len(r.Selected)
		total.Findings += len(r.Findings)
		total.StoredBytes = sum(total.StoredBytes, r.StoredBytes)
		total.WastedBytes = sum(total.WastedBytes, r.WastedBytes)
		total.WasteAtLeast = total.WasteAtLeast || r.WasteAtLeast
	}
	return total
}
