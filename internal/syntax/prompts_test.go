package syntax

import (
	"strings"
	"testing"
)

func TestPromptsInStringsAndCommentsAreLeftAlone(t *testing.T) {
	for _, text := range []string{
		"def f(x):\n    \"\"\"\n    >>> y = torch.empty(2, 2)\n    >>> y.T.T\n    \"\"\"\n    return x.T.reshape(-1)\n",
		"r'''It's an example.\n\nIn [1]: x.T\n   ...: x\n'''\nx.T",
		"'''a\n''' '''\n>>> x'''\nx.T",
		"print(x,\n      ), \"\"\"\n>>> x\n\"\"\"",
		"s = 'a \\\n>>> b'\nx.T",
		"s = f\"\"\"\n```python\n>>> {x}\n```\"\"\"\nx.T",
		"s = '''\\'''\n>>> x\n'''",
		"x.T # '\n# >>> x\nprint('>>> x')",
		"```x.T.reshape(-1)```",
		"```y = x.T\nx",
		"```python y=x.T\nx\n",
		"``` x.T\nx",
	} {
		if got, err := withoutPrompts(text); got != text || err != nil {
			t.Errorf("%q became %q, %v", text, got, err)
		}
	}
}

func TestOnlyTheCodeOfASessionIsKept(t *testing.T) {
	for text, want := range map[string]string{
		">>> x = f(1,\n... 2)\n>>> x\ntensor([[0., 0.\n":                                                      "x = f(1, 2) x",
		"In [9]: x = f(1,\n   ...: 2)\n\nIn [10]: x.shape\nOut[10]: torch.Size([3])":                          "x = f(1, 2) x.shape",
		"$ python\nPython 3.12.1 | packaged by conda-forge | (main)\nType \"help\"\n>>> x":                    "x",
		"Here's what I ran (twice:\n```pycon\n>>> x.T\n```\nIt's slow.":                                       "x.T",
		"```python title=\"a.py\"\nx.T\n```":                                                                  "x.T",
		">>> x.shape\ntorch.Size([3])\n>>> a.sum()\nnp.float64(3.0)":                                          "x.shape a.sum()",
		">>> x.max(0)\ntorch.return_types.max(\nvalues=tensor([1.]),\nindices=tensor([0]))":                   "x.max(0)",
		">>> x\ntensor([[0., ..., 0.],\n        ...,\n        [0., ..., 0.]])":                                "x",
		">>> a.flags\n  C_CONTIGUOUS : True\n>>> a\narray([0.], dtype=float32)":                               "a.flags a",
		">>> print('y =',\n... y)\ny = tensor([1.])":                                                          "print('y =', y)",
		">>> f(x)\nTraceback (most recent call last):\n    return x.view(12)\nRuntimeError: no":               "f(x)",
		">>> f(x)\na.py:1: UserWarning: slow\n  y = x.T":                                                      "f(x)",
		">>> s\n'''\n>>> x.T\n'''":                                                                            "s x.T",
		"(base) me@host.local:~$ python\n[GCC 11.2.0] on linux\n>>> x":                                        "x",
		">>> x\ntensor([1.+0.j], device='cuda:0',\n       dtype=torch.cfloat, grad_fn=<MulBackward0>)":        "x",
		">>> x\ntensor(nan)\n>>> a\narray([1.],\n      dtype=float32)\n>>> x.bool()\ntensor(True)":            "x a x.bool()",
		">>> m\nSequential(\n  (fc): Linear(in_features=2, bias=True)\n)\n>>> f\n<__main__.F object at 0x7f>": "m f",
		">>> def f(x):\n...     '''\n...     >>> x.T\n...     '''\n...     return x\n...":                     "def f(x): ''' >>> x.T ''' return x",
		">>> x.T\n# tlayout: assert no-copy":                                                                  "x.T # tlayout: assert no-copy",
	} {
		got, err := withoutPrompts(text)
		if err != nil || strings.Join(strings.Fields(got), " ") != want || len(got) != len(text) {
			t.Errorf("%q became %q, %v", text, got, err)
		}
		for i := range len(got) {
			if got[i] != ' ' && got[i] != '\f' && got[i] != text[i] {
				t.Errorf("%q: byte %d moved", text, i)
			}
		}
	}
}

func TestCodeWithoutAPromptInASessionIsAnError(t *testing.T) {
	for text, want := range map[string]string{
		"x = x.T\n>>> x":                                          "x = x.T",
		"In [1]: y = x.T\n        y += 1":                         "y += 1",
		">>> x\ntensor(1)\n\na, b = x.chunk(2)":                   "a, b = x.chunk(2)",
		">>> y = x.T\ny.reshape(-1)":                              "y.reshape(-1)",
		">>> y = x.T\nassert y.is_contiguous()":                   "assert y.is_contiguous()",
		">>> print(x)\n1\n>>> x\ny = f(x,":                        "y = f(x,",
		"```\n>>> print(x)\n```\n```\ny = x\n```":                 "y = x",
		"def f(x):\n  '''never closed\n  >>> x":                   "def f(x):",
		">>> y = x.T\ny=y.reshape(-1)":                            "y=y.reshape(-1)",
		">>> y = x.T\ny=x":                                        "y=x",
		">>> y = x.T\ntorch.flatten(y)":                           "torch.flatten(y)",
		">>> y = x.T\ny[0]":                                       "y[0]",
		">>> y = x.T\ny @ x":                                      "y @ x",
		">>> y = x.T\ntorch.ones(2, 3).T":                         "torch.ones(2, 3).T",
		">>> print(x.shape)\ntorch.Size([3])\ny = x.T":            "y = x.T",
		">>> f(x)\na.py:1: UserWarning: slow\n  y = x.T\nz = x.T": "z = x.T",
		">>> 3x4\n  | T | assert contiguous":                      "| T | assert contiguous",
	} {
		_, err := Parse(text)
		if err == nil || !strings.Contains(err.Message, "has no prompt") || text[err.Span.Start:err.Span.End] != want {
			t.Errorf("%q: got %#v", text, err)
		}
	}
}

func TestBlocksEndAtTheSameIndentationAfterPromptsOfAnyWidth(t *testing.T) {
	const want = "with[Assign([y] x)] y"
	for _, text := range []string{
		"In [9]: with torch.no_grad():\n   ...:     y = x\n\nIn [10]: y",
		">>>with torch.no_grad():\n...  y = x\n>>> y",
	} {
		if got := parsed(t, text); got != want {
			t.Errorf("%q: got %s", text, got)
		}
	}
}
