package main

import (
	"errors"
	"io/fs"
	"net/http/httptest"
	"os"
	"path/filepath"

	"plumb/bench/workload"
	"plumb/internal/sandbox"
	"plumb/internal/testenv"
)

// service runs a loopback server for the length of one command, and adds what it saw
// to the run. Between commands its data is in the tool's cloud folder.
type service func(tool testenv.Tool, p phase, into *run, do func(testenv.Tool) error) error

func serviceFor(w workload.Workload) service {
	switch {
	case w.AWS:
		return serveSandbox
	case w.Remote:
		return serveState
	}
	return func(tool testenv.Tool, _ phase, _ *run, do func(testenv.Tool) error) error { return do(tool) }
}

// serveSandbox opens it afresh, so that its buckets are full and its counts are the command's.
func serveSandbox(tool testenv.Tool, p phase, into *run, do func(testenv.Tool) error) error {
	p.cloud.Dir = filepath.Join(tool.Dir, cloudDir)
	box, err := sandbox.Open(p.cloud)
	if err != nil {
		return err
	}
	server := httptest.NewServer(box)
	err = do(tool.With("AWS_ENDPOINT_URL=" + server.URL))
	server.Close()
	into.calls, into.Floor = box.Calls(), box.Floor()
	for _, n := range into.calls {
		into.Calls += n
	}
	return errors.Join(err, box.Close())
}

func serveState(tool testenv.Tool, _ phase, into *run, do func(testenv.Tool) error) error {
	const path, file = "/state", cloudDir + "/state.json"
	state, err := os.ReadFile(filepath.Join(tool.Dir, file))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var store testenv.StateServer
	store.Put(path, state)
	server := httptest.NewServer(&store)
	url := server.URL + path
	err = do(tool.With("TF_HTTP_ADDRESS="+url, "TF_HTTP_LOCK_ADDRESS="+url, "TF_HTTP_UNLOCK_ADDRESS="+url))
	server.Close()
	if state = store.Get(path); state == nil {
		return err
	}
	into.Bytes += int64(len(state))
	return errors.Join(err, testenv.WriteFiles(tool.Dir, map[string]string{file: string(state)}))
}
