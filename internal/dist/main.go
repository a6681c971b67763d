// Command dist builds the release archives: go run ./internal/dist FOLDER [VERSION].
//
// Each holds a static binary, the docs, completions and man pages. Without a VERSION, the one that Go reads from
// git is used, which is also what go install reports.
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/spf13/cobra/doc"

	"github.com/tlayout/tlayout/internal/cli"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) < 1 || len(args) > 2 {
		return errors.New("usage: dist FOLDER [VERSION]")
	}
	stage, err := os.MkdirTemp("", "tlayout-dist")
	if err != nil {
		return err
	}
	defer os.RemoveAll(stage)
	r := release{folder: args[0], stage: stage}
	if len(args) > 1 {
		r.version = args[1]
	}
	if err := errors.Join(os.MkdirAll(r.folder, 0o755), r.stageManuals()); err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, system := range []string{"linux", "darwin", "windows"} {
		for _, processor := range []string{"amd64", "arm64"} {
			if err := r.build(system, processor, &sums); err != nil {
				return fmt.Errorf("%s/%s: %w", system, processor, err)
			}
		}
	}
	fmt.Print(sums.String())
	return os.WriteFile(filepath.Join(r.folder, "SHA256SUMS"), sums.Bytes(), 0o644)
}

type release struct {
	folder  string // where the archives go
	stage   string // what goes into each
	version string
}

func (r *release) stageManuals() error {
	root := cli.NewRoot()
	root.DisableAutoGenTag = true
	man, completions := filepath.Join(r.stage, "man"), filepath.Join(r.stage, "completions")
	readme, err := os.ReadFile("README.md")
	return errors.Join(err,
		os.WriteFile(filepath.Join(r.stage, "README.md"), readme, 0o644),
		os.CopyFS(filepath.Join(r.stage, "docs"), os.DirFS("docs")),
		os.Mkdir(man, 0o755),
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "tlayout", Manual: "tlayout manual"}, man),
		os.Mkdir(completions, 0o755),
		root.GenBashCompletionFileV2(filepath.Join(completions, "tlayout.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_tlayout")),
		root.GenFishCompletionFile(filepath.Join(completions, "tlayout.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(completions, "tlayout.ps1")),
	)
}

func (r *release) build(system, processor string, sums io.Writer) error {
	binary, extension, pack := filepath.Join(r.stage, "tlayout"), ".tar.gz", packTar
	if system == "windows" {
		binary, extension, pack = binary+".exe", ".zip", packZip
	}
	defer os.Remove(binary)
	version, err := r.compile(binary, system, processor)
	if err != nil {
		return err
	}
	var archive bytes.Buffer
	if err := pack(&archive, os.DirFS(r.stage)); err != nil {
		return err
	}
	name := fmt.Sprintf("tlayout_%s_%s_%s%s", version, system, processor, extension)
	fmt.Fprintf(sums, "%x  %s\n", sha256.Sum256(archive.Bytes()), name)
	return os.WriteFile(filepath.Join(r.folder, name), archive.Bytes(), 0o644)
}

// fewerCollections speeds up the compiler, at some cost in memory.
const fewerCollections = "GOGC=400"

// compile builds one binary, and returns the version that it reports.
func (r *release) compile(binary, system, processor string) (string, error) {
	linker := "-s -w -X github.com/tlayout/tlayout/internal/cli.version=" + r.version
	args := []string{"build", "-buildvcs=auto", "-trimpath", "-ldflags", linker, "-o", binary}
	// The linker drops debugging data anyway. For this machine, the usual flags reuse what make build compiled.
	if system != runtime.GOOS || processor != runtime.GOARCH {
		args = append(args, "-gcflags=all=-dwarf=false")
	}
	cmd := exec.Command("go", append(args, "./cmd/tlayout")...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+processor, fewerCollections), os.Stderr
	if err := cmd.Run(); err != nil || r.version != "" {
		return r.version, err
	}
	info, err := buildinfo.ReadFile(binary)
	if err != nil {
		return "", err
	}
	if info.Main.Version == "(devel)" {
		return "", errors.New("this is no git checkout, so give the version: make dist VERSION=v1.2.3")
	}
	return info.Main.Version, nil
}

func packTar(w io.Writer, files fs.FS) error {
	compressed := gzip.NewWriter(w)
	archive := tar.NewWriter(compressed)
	return errors.Join(archive.AddFS(files), archive.Close(), compressed.Close())
}

func packZip(w io.Writer, files fs.FS) error {
	archive := zip.NewWriter(w)
	return errors.Join(archive.AddFS(files), archive.Close())
}
