package plugin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"plumb/internal/addr"
	"plumb/internal/provider"
)

// server is a plugin that somebody else runs, as it describes itself.
type server struct {
	Protocol        string
	ProtocolVersion int
	Addr            struct{ Network, String string }
}

// Reattach reads the value of TF_REATTACH_PROVIDERS, which may be empty. The
// plugins that it names are never stopped, nor their schemas cached.
func Reattach(env string) (map[addr.Provider]provider.Source, error) {
	var servers map[string]server
	if env != "" {
		if err := json.Unmarshal([]byte(env), &servers); err != nil {
			return nil, fmt.Errorf("TF_REATTACH_PROVIDERS is not the JSON that a provider prints in debug mode: %w", err)
		}
	}
	sources := make(map[addr.Provider]provider.Source, len(servers))
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		p, err := addr.ParseProvider(name)
		if err = errors.Join(err, servers[name].check()); err != nil {
			return nil, fmt.Errorf("TF_REATTACH_PROVIDERS has an invalid entry for %q: %w", name, err)
		}
		sources[p] = &Source{provider: p, connect: servers[name].connect}
	}
	return sources, nil
}

func (s server) check() error {
	switch {
	case s.Protocol != "grpc":
		return errors.New(`its Protocol must be "grpc"`)
	case s.ProtocolVersion != 0 && s.ProtocolVersion != 5 && s.ProtocolVersion != 6:
		return errors.New("its ProtocolVersion must be 5 or 6")
	case s.Addr.Network != "unix" && s.Addr.Network != "tcp":
		return errors.New(`its Addr.Network must be "unix" or "tcp"`)
	}
	return nil
}

// connect does without go-plugin, whose only way to disconnect asks the server to exit.
func (s server) connect(context.Context) (*process, error) {
	dial := func(ctx context.Context, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, s.Addr.Network, s.Addr.String)
	}
	options := []grpc.DialOption{grpc.WithContextDialer(dial), grpc.WithTransportCredentials(insecure.NewCredentials())}
	conn, err := grpc.NewClient("passthrough:///plugin", append(options, dialOptions...)...)
	if err != nil {
		return nil, err
	}
	p := &process{conn: conn, protocol: max(5, s.ProtocolVersion), close: func() { _ = conn.Close() }}
	p.primed.Store(true) // by the request for its schemas, which comes before any Start
	return p, nil
}
