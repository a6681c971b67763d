package pasted

import (
	"regexp"
	"strings"

	"github.com/tlayout/tlayout/internal/each"
)

// Tensor is one whose layout a pasted console session prints.
type Tensor struct {
	Name   string
	Source string // as at the start of a chain
	NumPy  bool
}

// mostTensors bounds the names that are looked at.
const mostTensors = 100

// Tensors returns those whose shape and strides a console session prints, but which it never assigns.
func Tensors(text string) (tensors []Tensor) {
	if !strings.Contains(text, ".stride") || !strings.Contains(text, ">>>") && !strings.Contains(text, "In [") {
		return nil
	}
	var names []string
	printed := map[[2]string]string{}
	exchange := regexp.MustCompile(`(?m)^\s*(?:>>>|In \[\d+\]:) *(?:print\()?(\w+)\.(shape|size|strides?|storage_offset|dtype)[() ]*\n\s*(?:Out\[\d+\]: )?([\w.(\[][^\n]*)`)
	for _, match := range exchange.FindAllStringSubmatch(text, -1) {
		key := [2]string{match[1], strings.Replace(match[2], "size", "shape", 1)}
		if printed[key] == "" {
			printed[key] = match[3]
		}
		names = append(names, match[1])
	}
	if names = each.Distinct(names); names == nil {
		return nil
	}
	changed := changedNames(text)
	for _, name := range names[:min(len(names), mostTensors)] {
		field := func(word string) string { return printed[[2]string{name, word}] }
		if field("shape") == "" || field("stride")+field("strides") == "" || changed[name] {
			continue
		}
		t := Tensor{Name: name, Source: field("shape") + " " + strings.TrimSuffix(strings.TrimPrefix(field("dtype"), "dtype("), ")"), NumPy: field("strides") != ""}
		for _, keyword := range [][2]string{{"stride", "strides"}, {"strides", "byte_strides"}, {"storage_offset", "offset"}} {
			if value := field(keyword[0]); value != "" {
				t.Source += " " + keyword[1] + "=" + value
			}
		}
		tensors = append(tensors, t)
	}
	return tensors
}

// changedNames finds the names that a session assigns, or whose tensors it changes in place.
func changedNames(text string) map[string]bool {
	changed := map[string]bool{}
	changes := regexp.MustCompile(`(\w+\s*(?:,[\w, ]*)?)=+|(\w+)\.(?:\w+_\(|shape\s*=+)`)
	for _, match := range changes.FindAllStringSubmatch(text, -1) {
		if !strings.HasSuffix(match[0], "==") {
			for _, name := range items(match[1] + match[2]) {
				changed[name] = true
			}
		}
	}
	return changed
}

// IsProse reports whether a line starts as a sentence does, and not as a chain or Python.
func IsProse(text string) bool {
	return regexp.MustCompile(`^\s*[A-Za-z][a-z']* [a-z']{2,} [A-Za-z']+ [^\n|]*$`).MatchString(text) &&
		!regexp.MustCompile(`^\s*(import|from|for|with|if|while|assert|del|return|raise|not|async|class|def|lambda)\b|^\s*\w+ (if|in|is|not|and|or) `).MatchString(text)
}
