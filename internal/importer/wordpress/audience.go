package wordpress

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"plaza/internal/core/access"
	"plaza/internal/importer/source"
)

const (
	jetpackAccess = "_jetpack_newsletter_access"
	jetpackTier   = "_jetpack_newsletter_tier_id"
	// restrictingKey holds, among an item's meta, the key by which a plugin restricts it.
	restrictingKey = ""
	// gateComment stands where the part for everyone ends.
	gateComment = "plaza:gate"
)

var (
	restrictingMeta = regexp.MustCompile(`(?i)^_?(?:members_access_role|rcp_(?:subscription|access|user)_level|` +
		`is_paid|s2member_(?:ccaps_req|level)|wpmem_(?:block|products)|mepr_(?:rule|access)|pmpro_(?:level|require)|` +
		`pms-content-restrict-(?:user-status|subscription-plan)|wc_memberships_(?:restrict|content_restrict)|` +
		`patreon-level|memberful_(?:acl|available)|issuem_leaky_paywall_visibility|swpm_protect|erphp_down|` +
		`wppb-content-restrict-user|ur_meta_checkbox|ihc_mb_who|arm_access_plan|woocommerce_ppp_product_id|` +
		`wp_protect_password|ppw_|groups-read)|members?[_-]only|(?:^|_)is_(?:premium|restricted)$|paywall(?:ed)?$`)
	// Ultimate Member keeps its settings in one serialised value.
	restrictingSetting = regexp.MustCompile(`_um_custom_access_settings";(?:b:1|i:1|s:1:"1")`)
	unsetValues        = []string{"", "0", "no", "off", "false", "none", "all", "everyone", "default", "a:0:{}"}

	gateShortcode = regexp.MustCompile(`^(?:mepr[-_](?:active|show|hide|rule)|membership|` +
		`pmpro_(?:member|content)|restrict|_*s2if|members?_(?:access|logged_in)|wcm_restrict|pms-restrict|` +
		`swpm_protected|is_user_logged_in|wpmem_logged_in|um_loggedin|um_show_content|ihc-hide|wlm_private|` +
		`private_|erphpdown|premium[-_]content|paywall)`)
	// An unknown shortcode or block that encloses text and has such a word in its name may have hidden it.
	gateWord = regexp.MustCompile(`member|restrict|private|premium|paywall|protect|hide|hidden|locke[dr]|secret|` +
		`login|logged|subscriber|vip|reply|passw|passster|access|encrypt|patron|gated|(?:^|[_/-])(?:pay|paid|roles?|` +
		`lock|level\d*|(?:if|is)_?user)(?:$|[_-])|(?:wx|pos|to)pay|payread`)
	harmlessName = regexp.MustCompile(`team|staff|et_pb_login|accessib|loginout|comment-reply|subscriber-login`)
	gateSetting  = regexp.MustCompile(`"(?:blockVisibility|contentControls|mepr_protection_rule|editorskit|` +
		`wpmem_[a-z_]+|pmsContentRestriction|wppbContentRestriction)":|` +
		`"(?:visibilityBlockEnabled|um_is_restrict)":true`)
	planIDs = regexp.MustCompile(`"selectedPlanIds?":\[?([\d,]+)`)
)

// restricts reports whether a post's meta is a membership plugin's way to restrict it.
func restricts(key, value string) bool {
	if key == "um_content_restriction" {
		return restrictingSetting.MatchString(value)
	}
	value = strings.ToLower(value)
	return !slices.Contains(unsetValues, value) && !strings.HasSuffix(value, `{i:0;s:3:"all";}`) &&
		restrictingMeta.MatchString(key)
}

// gate is where a post's text stops being for everyone.
type gate struct {
	at      int      // -1 if nowhere
	unknown string   // a shortcode or block whose audience cannot be told, if there is one
	premium bool     // a part was for those who pay, whatever the post's own setting
	plans   []string // the ids of the plans that opened it
}

func findGate(content string) gate {
	found := gate{at: -1}
	add := func(at int, unknown string) {
		if found.at < 0 || at < found.at {
			found.at = at
		}
		found.unknown = cmp.Or(found.unknown, unknown)
	}
	for b := range blockComments(content) {
		switch {
		case b.closes:
		case b.name == "jetpack/paywall":
			add(b.start, "")
		case b.name == "premium-content/container", b.name == "premium-content/subscriber-view":
			add(b.start, "")
			found.premium = true
			if match := planIDs.FindStringSubmatch(b.settings); match != nil {
				found.plans = append(found.plans, strings.Split(match[1], ",")...)
			}
		case strings.HasPrefix(b.name, "premium-content/"):
		case gateSetting.MatchString(b.settings), strings.Contains(b.name, "paywall"), !b.empty && isGateName(b.name):
			add(b.start, "the block "+b.name)
		}
	}
	closers := closersIn(content)
	for at := 0; ; at++ {
		next := strings.IndexByte(content[at:], '[')
		if next < 0 {
			return found
		}
		at += next
		name := strings.ToLower(shortcodeName(content[at+1:]))
		escaped := at > 0 && content[at-1] == '['
		closed := len(closers[name]) > 0
		if name == "" || escaped || !closed && !strings.ContainsAny(name, "_-") && name != "paywall" &&
			!hasSettings.MatchString(content[at+1+len(name):min(at+200, len(content))]) {
			continue
		}
		if gateShortcode.MatchString(name) || closed && isGateName(name) {
			add(at, "the shortcode "+name)
		}
	}
}

func isGateName(name string) bool {
	return gateWord.MatchString(name) && !harmlessName.MatchString(name)
}

// audience returns who saw a post, and where in its content the paywall goes, or -1. A private post keeps that place,
// for an author who makes it a paid one.
func (s *site) audience(it *item, content string) (audience source.Audience, paywall int) {
	found := findGate(content)
	audience = s.readers(it, found)
	switch it.status {
	case "publish":
	case "future":
		audience.Scheduled = true
	case "draft":
		audience.Draft, audience.Reason = true, cmp.Or(audience.Reason, "it was a draft")
	case "pending":
		audience.Draft, audience.Reason = true, cmp.Or(audience.Reason, "it was waiting for review")
	case "private":
		audience = source.Private("it was private")
	default:
		audience = source.Private("its status “" + it.status + "” is unknown")
	}
	if audience.Visibility == access.Followers {
		return audience, -1
	}
	return audience, found.at
}

// readers returns who could see a post once it was published.
func (s *site) readers(it *item, found gate) source.Audience {
	level, tier := it.metaValue(jetpackAccess), it.metaValue(jetpackTier)
	paid := level == "paid_subscribers" || level == "paid_subscribers_all_tiers"
	switch {
	case it.password != "":
		return source.Private("it has a password")
	case it.metaValue(restrictingKey) != "":
		return source.Private("a membership plugin restricted it with " + it.metaValue(restrictingKey))
	case found.unknown != "":
		return source.Private(found.unknown + " hid a part of it from some readers")
	case it.kind != "post" && it.kind != "page" && it.status == "publish" &&
		(it.link == "" || strings.Contains(it.link, "?")):
		return source.Private("its type " + it.kind + " may have had no public pages")
	case level == "paid_subscribers" && number(tier) != 0 && s.plans[tier] == "":
		return source.Private("it was for a paid tier that the export does not name")
	case level == "paid_subscribers" && number(tier) != 0:
		return source.Audience{Visibility: access.Paid, Tiers: []string{s.plans[tier]}}
	case !paid && level != "" && level != "everybody" && level != "subscribers":
		return source.Private("its audience “" + level + "” is unknown")
	case level == "subscribers" && found.premium:
		return source.Private("it was for subscribers, and a part of it only for those who pay")
	case level == "subscribers":
		return source.Audience{Visibility: access.Followers, Reason: "it was for subscribers, paying or not"}
	case paid, found.at >= 0:
		return source.Audience{Visibility: access.Paid, Tiers: s.planNames(found.plans)}
	}
	return source.Audience{Visibility: access.Public}
}

func (s *site) planNames(ids []string) (names []string) {
	for _, id := range ids {
		if name := s.plans[id]; name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
