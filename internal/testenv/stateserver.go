package testenv

import (
	"crypto/md5"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"sync"
)

// StateServer speaks the http backend's protocol, with a state and a lock at every path.
type StateServer struct {
	mu     sync.Mutex
	states map[string][]byte
	locks  map[string][]byte
}

func lockID(info []byte) string {
	var lock struct{ ID string }
	_ = json.Unmarshal(info, &lock) // no lock has no ID
	return lock.ID
}

func (s *StateServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if sum := md5.Sum(body); err != nil || len(body) > 0 && r.Header.Get("Content-MD5") != base64.StdEncoding.EncodeToString(sum[:]) {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	status, answer := s.answer(r.Method, r.URL.Path, r.URL.Query().Get("ID"), body)
	w.WriteHeader(status)
	_, _ = w.Write(answer)
}

// Put stores a state, or none if it is nil, on a server that has had no request yet.
func (s *StateServer) Put(path string, state []byte) {
	s.states, s.locks = map[string][]byte{path: state}, map[string][]byte{}
}

// Get returns the state at a path, or nil.
func (s *StateServer) Get(path string) []byte {
	_, state := s.answer(http.MethodGet, path, "", nil)
	return state
}

func (s *StateServer) answer(method, path, id string, body []byte) (int, []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.states == nil {
		s.states, s.locks = map[string][]byte{}, map[string][]byte{}
	}
	switch lock := s.locks[path]; {
	case method == http.MethodGet && s.states[path] == nil:
		return http.StatusNotFound, nil
	case method == http.MethodGet:
		return http.StatusOK, s.states[path]
	case method == http.MethodPost && id != "" && id != lockID(lock):
		return http.StatusConflict, lock
	case method == http.MethodPost:
		s.states[path] = body
	case method == "LOCK" && lock != nil:
		return http.StatusLocked, lock
	case method == "LOCK":
		s.locks[path] = body
	// Terraform's force-unlock sends no ID.
	case method == "UNLOCK" && lock != nil && lockID(body) != "" && lockID(body) != lockID(lock):
		return http.StatusConflict, lock
	case method == "UNLOCK":
		delete(s.locks, path)
	default:
		return http.StatusMethodNotAllowed, nil
	}
	return http.StatusOK, nil
}
