package provision

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

// host is a machine that has been logged in to.
type host struct {
	*connection
	client  *ssh.Client
	forward bool // the agent
	out     *output
}

func runRemote(ctx context.Context, typeName string, config, settings args, out *output) error {
	c, err := parseConnection(settings)
	if err != nil {
		return err
	}
	// Local files are looked at first, since connecting may take minutes.
	prepare := prepareScripts
	if typeName == file {
		prepare = prepareCopy
	}
	work, err := prepare(config)
	if err != nil {
		return err
	}
	keys, err := openAgent(ctx, settings)
	if err != nil {
		return err
	}
	if keys != nil {
		defer keys.conn.Close()
	}
	if err = c.do(ctx, keys, out, work); err != nil && ctx.Err() != nil {
		return fail("the provisioner was interrupted", nil)
	}
	return err
}

func (c *connection) do(ctx context.Context, keys *keyring, out *output, work func(*host) error) error {
	client, err := c.connect(ctx, keys, out)
	if err != nil {
		return err
	}
	defer client.Close()
	defer closeOnCancel(ctx, client)()
	if keys != nil {
		if err := agent.ForwardToAgent(client, keys); err != nil {
			return fail("cannot forward the SSH agent", err)
		}
	}
	return work(&host{connection: c, client: client, forward: keys != nil, out: out})
}

func prepareScripts(config args) (func(*host) error, error) {
	var scripts []string
	if config.has("inline") {
		scripts = []string{strings.Join(config.strings("inline"), "\n") + "\n"}
	}
	paths := config.strings("scripts")
	if config.has("script") {
		paths = []string{config.string("script")}
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, fail("cannot read a script", err)
		}
		scripts = append(scripts, string(text))
	}
	return func(h *host) error {
		for _, script := range scripts {
			if err := h.runScript(script); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

func (h *host) runScript(script string) error {
	path := strings.ReplaceAll(h.scriptPath, "%RAND%", rand.Text())
	if !h.windows && !strings.HasPrefix(script, "#!") {
		script = "#!/bin/sh\n" + script
	}
	upload := func(text string) error {
		return h.scp("-p", path, func(s *sink) error { return s.text("script", 0o700, text) })
	}
	if err := upload(script); err != nil {
		return fail("cannot upload the script", err)
	}
	command := path
	if !h.windows && !strings.Contains(path, "/") {
		command = "./" + path
	}
	err := h.out.finish(h.run(h.quote(command)))
	// The script may hold secrets. It may also have rebooted the host, so this can fail.
	_ = upload("")
	return err
}

func (h *host) run(command string) error {
	session, err := h.client.NewSession()
	if err != nil {
		return fail("cannot start the script", err)
	}
	defer session.Close()
	session.Stdout, session.Stderr = h.out, h.out
	// A server may refuse either request, and most scripts do without.
	if h.forward {
		_ = agent.RequestAgentForwarding(session)
	}
	if !h.windows {
		_ = session.RequestPty("xterm", 40, 80, ssh.TerminalModes{ssh.ECHO: 0}) // sudo may insist on a terminal
	}
	err = session.Run(command)
	if exit, ok := errors.AsType[*ssh.ExitError](err); ok {
		return fail(fmt.Sprintf("the script failed with exit status %d", exit.ExitStatus()), nil)
	} else if err != nil {
		return fail("the connection ended before the script did", err)
	}
	return nil
}

// quote makes a path one word for the host's shell.
func (h *host) quote(path string) string {
	if h.windows {
		return `"` + strings.ReplaceAll(path, `"`, "") + `"` // no Windows path holds a quote
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}

func expandHome(path string) string {
	home, err := os.UserHomeDir()
	if err != nil || path != "~" && !strings.HasPrefix(filepath.ToSlash(path), "~/") {
		return path
	}
	return home + path[1:]
}
