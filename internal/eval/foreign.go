package eval

import (
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp"
)

// foreignLibraries are the tensor libraries that tlayout does not model, with their usual names and what applies to them.
var foreignLibraries = []struct{ module, names, title, advice string }{
	{"cupy", "cupy cp", "CuPy", "its views and strides mostly follow NumPy's, so replace cp with np to get NumPy's answer"},
	{"jax", "jax jnp", "JAX", "its arrays have no strides or views, and XLA decides what is copied"},
	{"tensorflow", "tensorflow tf", "TensorFlow", "its tensors are always row-major and have no strides, so a transpose copies and a reshape does not"},
}

// foreignLibrary returns the error for a failure at a name such as jnp.zeros, or nil.
func (m *machine) foreignLibrary(place interp.Place) *diag.Error {
	if place.Source == nil || !m.Python || place.Span.Start >= len(place.Source.Text) {
		return nil
	}
	text := place.Source.Text
	start := place.Span.Start
	for start > 0 && (text[start-1] == '.' || text[start-1] >= 'a' && text[start-1] <= 'z') {
		start--
	}
	name, _, _ := strings.Cut(text[start:], ".")
	value, isDefined := m.main.Attrs.Named(name)
	module := ""
	if imported, ok := value.(*interp.Unknown); ok {
		module, _, _ = strings.Cut(imported.Name, ".")
	}
	for _, library := range foreignLibraries {
		if module == library.module || !isDefined && ops.HasWord(library.names, name) {
			return diag.Errorf(diag.Unsupported, "this is %s code, and tlayout models only PyTorch and NumPy", library.title).WithHint("%s", library.advice)
		}
	}
	return nil
}
