package main

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/coder/websocket"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/brainmod/brainmod/internal/testenv"
	"github.com/brainmod/brainmod/internal/wire"
)

// centrifugoConfig is the cheapest that does the job. Its ping is the heartbeat, and its
// presence is renewed as seldom as a 120 s life allows. Map keys outlive a run, so
// nothing unchanged is ever published. The open-source build has no write batching.
const centrifugoConfig = `{
  "http_server": {"address": %[1]q, "port": %[2]s},
  "log": {"level": "warn"},
  "usage_stats": {"disabled": true},
  "engine": {"type": "redis", "redis": {"address": %[3]q, "presence_ttl": "120s"}},
  "map_broker": {"type": "redis", "redis": {"address": %[3]q}},
  "websocket": {"use_write_buffer_pool": true, "read_buffer_size": 512},
  "client": {"token": {"hmac_secret_key": %[4]q}, "ping_interval": "15s", "presence_update_interval": "100s"},
  "channel": {"namespaces": [
    {"name": "stream", "presence": true, "allow_subscribe_for_client": true, "allow_publish_for_subscriber": true},
    {"name": "map", "presence": true, "allow_subscribe_for_client": true, "subscription_type": "map",
     "map": {"mode": "ephemeral", "key_ttl": "30m", "allow_publish_for_subscriber": true}}
  ]}
}`

// Field numbers and values in Centrifugo's protobuf protocol, which costs it less than JSON.
const (
	fieldID, fieldError                                     = 1, 2
	commandConnect, commandSubscribe, commandPublish        = 4, 5, 7
	connectToken                                            = 1
	subscribeChannel, subscribeType, subscribePhase         = 1, 15, 16
	publishChannel, publishData, publishType, publishMapKey = 1, 2, 3, 4
	typeMap, phaseState                                     = 1, 2
)

// centrifugoOn runs nodes on an empty Redis. mode is "stream" or "map".
func centrifugoOn(program, mode string, nodes int) func(*scope) system {
	return func(s *scope) system {
		redis, secret := testenv.StartRedis(s), wire.NewID()
		// A build with write batching delays each reply of a join too.
		target := system{name: "centrifugo " + mode, redis: []int{redis.PID()}, slowJoin: true}
		var addresses []string
		for range nodes {
			address, config := testenv.Address(s), filepath.Join(s.TempDir(), "config.json")
			host, port, _ := net.SplitHostPort(address)
			s.check(os.WriteFile(config, fmt.Appendf(nil, centrifugoConfig, host, port, redis.Address, secret), 0o600))
			addresses, target.servers = append(addresses, address), append(target.servers, serve(s, address, nil, program, "--config", config))
		}
		target.connect = func(ctx context.Context, node int, p *person, read func([]byte)) (link, error) {
			options := &websocket.DialOptions{Subprotocols: []string{"centrifuge-protobuf"}}
			socket, err := dial(ctx, "ws://"+addresses[node]+"/connection/websocket", websocket.MessageBinary, options)
			if err != nil {
				return nil, err
			}
			l := &centrifugoLink{socket: socket, channel: mode + ":" + p.teams[0], isMap: mode == "map"}
			if err := l.join(ctx, p, secret); err != nil {
				return nil, err
			}
			go l.until(context.Background(), func(frame []byte) (bool, error) { //nolint:errcheck // close returns it
				read(frame)
				_, err := l.take(frame)
				return false, err
			})
			return l, nil
		}
		return target
	}
}

type centrifugoLink struct {
	*socket
	channel string
	isMap   bool
	lastID  atomic.Uint64
}

func (l *centrifugoLink) join(ctx context.Context, p *person, secret string) error {
	subscribe := textField(subscribeChannel, l.channel)
	if l.isMap {
		subscribe = slices.Concat(subscribe, numberField(subscribeType, typeMap), numberField(subscribePhase, phaseState))
	}
	session := sessionOf(p, 0, wire.StatusIdle)
	for _, step := range []func() error{
		func() error { return l.command(commandConnect, textField(connectToken, signedToken(p.login, secret))) },
		func() error { return l.command(commandSubscribe, subscribe) },
		func() error { return l.status(session) },
		func() error { return l.publish(session.ID+"/files", startingFiles(p)) },
	} {
		if err := step(); err != nil {
			return err
		}
		if err := l.until(ctx, l.take); err != nil {
			return err
		}
	}
	return nil
}

// take answers the pings in a frame, and reports whether it replies to the last command.
func (l *centrifugoLink) take(frame []byte) (replied bool, err error) {
	for len(frame) > 0 && err == nil {
		reply, length := protowire.ConsumeBytes(frame)
		if length < 0 {
			return false, errors.New("centrifugo sent a broken frame")
		}
		frame = frame[length:]
		if len(reply) == 0 {
			err = l.write([]byte{0})
		} else if field, _, tag := protowire.ConsumeTag(reply); field == fieldID {
			id, length := protowire.ConsumeVarint(reply[tag:])
			replied = replied || id == l.lastID.Load()
			if field, _, _ := protowire.ConsumeTag(reply[tag+max(length, 0):]); field == fieldError {
				err = fmt.Errorf("centrifugo refused a command: %q", reply)
			}
		}
	}
	return replied, err
}

func (l *centrifugoLink) command(field protowire.Number, request []byte) error {
	return l.write(protowire.AppendBytes(nil, append(numberField(fieldID, l.lastID.Add(1)), textField(field, string(request))...)))
}

func (l *centrifugoLink) publish(key string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	request := append(textField(publishChannel, l.channel), textField(publishData, string(data))...)
	if l.isMap {
		request = slices.Concat(request, numberField(publishType, typeMap), textField(publishMapKey, key))
	}
	return l.command(commandPublish, request)
}

func (l *centrifugoLink) status(session wire.Session) error { return l.publish(session.ID, session) }

func (l *centrifugoLink) touch(session, hash string) error {
	return l.publish(session+"/"+hash, wire.Touches{Session: session, Files: []wire.Touch{{Repo: repo, Hash: hash}}})
}

// beat does nothing: the heartbeat is the answer to the server's ping.
func (l *centrifugoLink) beat() error { return nil }

func textField(field protowire.Number, value string) []byte {
	return protowire.AppendString(protowire.AppendTag(nil, field, protowire.BytesType), value)
}

func numberField(field protowire.Number, value uint64) []byte {
	return protowire.AppendVarint(protowire.AppendTag(nil, field, protowire.VarintType), value)
}

// signedToken is an HS256 JWT for a user.
func signedToken(user, secret string) string {
	encode := base64.RawURLEncoding.EncodeToString
	claims := encode([]byte(`{"alg":"HS256","typ":"JWT"}`)) + "." + encode(fmt.Appendf(nil, `{"sub":%q}`, user))
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(claims))
	return claims + "." + encode(mac.Sum(nil))
}
