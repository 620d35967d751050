package provision

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// prepareCopy is the file provisioner.
func prepareCopy(config args) (func(*host) error, error) {
	flags, send := "-r", func(s *sink) error { return s.text("tf-file-content", 0o644, config.string("content")) }
	if config.has("source") {
		source := expandHome(config.string("source"))
		info, err := os.Stat(source)
		if err != nil {
			return nil, fail("cannot read source", err)
		}
		send = func(s *sink) error { return s.path(source) }
		// A trailing slash means the directory's content, which needs a directory to go in.
		if name := filepath.Base(source); info.IsDir() && (os.IsPathSeparator(source[len(source)-1]) || name == "." || name == "..") {
			flags, send = "-rd", func(s *sink) error { return s.entries(source) }
		}
	}
	return func(h *host) error {
		if err := h.scp(flags, config.string("destination"), send); err != nil {
			return fail("cannot upload to destination", err)
		}
		return nil
	}, nil
}

// scp runs the host's scp as a receiver. It is all that Terraform needs of a
// host, which may well have no SFTP server.
func (h *host) scp(flags, destination string, send func(*sink) error) error {
	session, err := h.client.NewSession()
	if err != nil {
		return err
	}
	defer session.Close()
	stdin, inErr := session.StdinPipe()
	stdout, outErr := session.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return err
	}
	complaints := newOutput(false, func(string) {})
	session.Stderr = complaints
	if err := session.Start(fmt.Sprintf("scp %s -t -- %s", flags, h.quote(destination))); err != nil {
		return err
	}
	s := &sink{w: stdin, r: bufio.NewReader(stdout)}
	if err = s.acknowledged(); err == nil {
		err = send(s)
	}
	_ = stdin.Close() // fails only if scp has gone, which Wait reports
	return complaints.finish(cmp.Or(err, session.Wait()))
}

// sink is the receiving end of the SCP protocol, which acknowledges each record.
type sink struct {
	w io.Writer
	r *bufio.Reader
}

func (s *sink) acknowledged() error {
	code, err := s.r.ReadByte()
	switch {
	case err != nil:
		return errors.New("scp ended early; is it installed on the host?")
	case code > 2:
		return errors.New("the host's login shell prints text, which scp cannot work with")
	case code > 0:
		message, _ := s.r.ReadString('\n')
		return errors.New(strings.TrimSpace(message))
	}
	return nil
}

func (s *sink) record(text string) error {
	if _, err := io.WriteString(s.w, text); err != nil {
		return err
	}
	return s.acknowledged()
}

func (s *sink) text(name string, mode fs.FileMode, content string) error {
	return s.file(name, mode, strings.NewReader(content), int64(len(content)))
}

func (s *sink) file(name string, mode fs.FileMode, content io.Reader, size int64) error {
	if err := s.record(fmt.Sprintf("C%04o %d %s\n", mode, size, name)); err != nil {
		return err
	}
	if _, err := io.CopyN(s.w, content, size); err != nil {
		return err
	}
	return s.record("\x00")
}

// path sends a file or a directory, following links. As in Terraform, modes are not kept.
func (s *sink) path(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case strings.Contains(info.Name(), "\n"):
		return fmt.Errorf("SCP cannot carry the line break in the name of %q", path)
	case info.IsDir():
		if err := s.record("D0755 0 " + info.Name() + "\n"); err != nil {
			return err
		}
		if err := s.entries(path); err != nil {
			return err
		}
		return s.record("E\n")
	case !info.Mode().IsRegular():
		return fmt.Errorf("%q is neither a file nor a directory", path)
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	return s.file(info.Name(), 0o644, f, info.Size())
}

func (s *sink) entries(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := s.path(filepath.Join(dir, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}
