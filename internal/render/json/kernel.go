package json

import (
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/access"
	"github.com/tlayout/tlayout/internal/render/kernel"
)

type kernelJSON struct {
	Language     kernel.Language `json:"language"`
	Code         string          `json:"code"`
	Expression   string          `json:"expression"`
	Parameters   []string        `json:"parameters"`
	IndexBits    int             `json:"index_bits"`
	Unit         string          `json:"unit"`
	Elements     sizeJSON        `json:"elements"`
	Shape        []sizeJSON      `json:"shape"`
	Strides      []sizeJSON      `json:"strides"`
	IfContiguous misreadJSON     `json:"if_contiguous"`
}

type misreadJSON struct {
	WrongElements    *int64   `json:"wrong_elements"`
	Exact            bool     `json:"exact"`
	FirstWrong       []int    `json:"first_wrong"`
	RunsPastStorage  bool     `json:"runs_past_storage"`
	BytesPastStorage sizeJSON `json:"bytes_past_storage"`
}

func kernelFields(k *kernel.Source) kernelJSON {
	return kernelJSON{
		Language: k.Language, Code: strings.Join(k.Lines, "\n") + "\n", Expression: k.Expression,
		Parameters: k.Identifiers, IndexBits: k.IndexBits, Unit: k.Unit(), Elements: sizeJSON(k.Count),
		Shape: sizesJSON(k.Sizes), Strides: sizesJSON(k.Strides), IfContiguous: misreadFields(k.Misread),
	}
}

func misreadFields(m *access.Misread) misreadJSON {
	if m == nil {
		return misreadJSON{WrongElements: new(int64), Exact: true}
	}
	fields := misreadJSON{Exact: m.Exact, FirstWrong: m.FirstIndex, RunsPastStorage: m.RunsPast, BytesPastStorage: sizeJSON(m.Overrun)}
	if m.Wrong > 0 {
		fields.WrongElements = &m.Wrong
	}
	return fields
}
