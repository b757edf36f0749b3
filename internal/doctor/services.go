package doctor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"plaza/internal/feature/search"
	"plaza/internal/infra/broker"
	"plaza/internal/infra/index/opensearch"
	"plaza/internal/infra/redis"
	"plaza/internal/infra/video"
)

func (d *Doctor) checkFFmpeg(context.Context) []finding {
	converter, err := video.New(video.Options{FFmpeg: d.site.FFmpeg})
	switch {
	case err != nil:
		return problem("ffmpeg_unfit", d.site.FFmpeg, err)
	case d.site.FFmpeg == "off":
		return advice("ffmpeg_off", "")
	case !converter.Installed():
		return advice("ffmpeg_none", "")
	case !converter.Transcodes():
		return advice("ffmpeg_unfit", converter.FFmpeg())
	}
	return fine("ffmpeg_ok", converter.FFmpeg())
}

func (d *Doctor) checkStripe(ctx context.Context) []finding {
	if d.site.StripeKey == "" {
		return advice("stripe_none", "")
	}
	stripe, _ := d.site.Stripe() // checkSettings reports the error
	if stripe == nil {
		return nil
	}
	if err := stripe.Probe(ctx); err != nil {
		return problem("stripe_failed", "", err)
	}
	if strings.Contains(d.site.StripeKey, "_test_") {
		return advice("stripe_test", "")
	}
	return fine("stripe_ok", "")
}

func (d *Doctor) checkOIDC(ctx context.Context) []finding {
	issuer := d.site.OIDC.URL
	if issuer == "" {
		return nil
	}
	status, body, err := fetch(ctx, strings.TrimSuffix(issuer, "/")+"/.well-known/openid-configuration")
	var described struct{ Issuer string }
	switch {
	case err != nil:
	case status != http.StatusOK || json.Unmarshal(body, &described) != nil:
		err = fmt.Errorf("it answered %d, without a description", status)
	case described.Issuer != issuer:
		err = fmt.Errorf("it calls itself %q", described.Issuer)
	}
	return judgeServer("oidc_failed", err)
}

// checkSMS only connects, since any request would be a text message.
func (d *Doctor) checkSMS(ctx context.Context) []finding {
	u, _ := url.Parse(d.site.SMSURL) // checkSettings reports the error
	if u == nil || u.Host == "" {
		return nil
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), u.Scheme)))
	if err == nil {
		err = conn.Close()
	}
	return judgeServer("server_failed", err)
}

func (d *Doctor) checkRedis(ctx context.Context) []finding {
	if d.site.RedisURL == "" {
		return nil
	}
	policy, err := redis.Probe(ctx, d.site.RedisURL)
	switch {
	case err != nil || policy == redis.NoEviction:
		return judgeServer("server_failed", err)
	case policy == "":
		return advice("redis_unknown", "")
	}
	return problem("redis_evicts", policy, nil)
}

func (d *Doctor) checkNATS(ctx context.Context) []finding {
	if d.site.NATSURL == "" {
		return nil
	}
	return judgeServer("nats_failed", broker.Probe(ctx, d.site.NATSURL))
}

func (d *Doctor) checkOpenSearch(ctx context.Context) []finding {
	if d.site.OpenSearchURL == "" {
		return nil
	}
	index, err := opensearch.New(d.site.OpenSearchURL, search.Format)
	if err == nil {
		err = errors.Join(index.Ping(ctx), index.Close())
	}
	return judgeServer("server_failed", err)
}

func judgeServer(failed string, err error) []finding {
	if err != nil {
		return problem(failed, "", err)
	}
	return fine("server_ok", "")
}
