package json

import "github.com/tlayout/tlayout/internal/analysis/access"

type accessJSON struct {
	CacheLines         int64         `json:"cache_lines"`
	CacheLineBytes     int64         `json:"cache_line_bytes"`
	BytesUsed          int64         `json:"bytes_used"`
	ShareUsed          float64       `json:"share_used"`
	Exact              bool          `json:"exact"`
	LongestRun         int64         `json:"longest_run"`
	SectorsPerRequest  float64       `json:"sectors_per_request"`
	IdealSectors       int64         `json:"ideal_sectors_per_request"`
	LoopOrder          []int         `json:"loop_order"`
	BackwardDims       []int         `json:"backward_dims"`
	SectorsInLoopOrder float64       `json:"sectors_in_loop_order"`
	VectorBytes        int64         `json:"vector_bytes"`
	Crowding           *crowdingJSON `json:"set_crowding,omitempty"`
	Operands           []operandJSON `json:"operands,omitempty"`
	OrdersDisagree     *bool         `json:"orders_disagree,omitempty"`
}

type crowdingJSON struct {
	Reads        int64 `json:"reads"`
	Stride       int64 `json:"byte_stride"`
	Sets         int64 `json:"sets"`
	AllSets      int64 `json:"all_sets"`
	PaddedStride int64 `json:"padded_byte_stride"`
}

type operandJSON struct {
	Step      int   `json:"step"`
	LoopOrder []int `json:"loop_order"`
}

func accessFields(step access.Step) accessJSON {
	fields := accessJSON{
		CacheLines: step.CacheLines, CacheLineBytes: step.Line, BytesUsed: step.BytesUsed, ShareUsed: step.ShareUsed(),
		Exact: step.Exact, LongestRun: step.LongestRun, SectorsPerRequest: step.SectorsPerRequest, IdealSectors: step.IdealSectors,
		LoopOrder: step.LoopOrder, BackwardDims: append([]int{}, step.Backward...), SectorsInLoopOrder: step.SectorsInLoopOrder,
		VectorBytes: step.VectorBytes,
	}
	if c := step.Crowding; c != nil {
		fields.Crowding = &crowdingJSON{c.Size, c.Stride, c.Sets, c.AllSets, c.PaddedStride}
	}
	if step.Operands != nil {
		fields.OrdersDisagree = &step.Operands.Disagree
		for _, operand := range step.Operands.List {
			fields.Operands = append(fields.Operands, operandJSON{operand.Step, operand.LoopOrder})
		}
	}
	return fields
}
