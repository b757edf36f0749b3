package message_test

import (
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/infra/picture/picturetest"
)

func upload(t *testing.T, c *apptest.Client) string {
	t.Helper()
	return c.Upload("image", picturetest.JPEG(t, 60, 40, 1)).ID
}

func sendPicture(t *testing.T, from, to *apptest.Client) apptest.Message {
	t.Helper()
	return apptest.As[apptest.Message](from.Send(to, JSON{"picture_id": upload(t, from)}).Want(201))
}

func TestAPictureIsForTheTwoUntilBothDeleteIt(t *testing.T) {
	site, amy, bob := strangers(t)
	cat, picture := site.Member("cat"), upload(t, amy)
	bob.Send(amy, JSON{"picture_id": picture}).Problem(422, "unknown_media")
	socket, draft := bob.Listen(), JSON{"picture_id": picture, "client_key": "once"}
	socket.AwaitBadges(apptest.Badges{})
	m := apptest.As[apptest.Message](amy.Send(bob, draft).Want(201))
	apptest.Equal(t, "sent twice", apptest.As[apptest.Message](amy.Send(bob, draft).Want(200)).ID, m.ID)
	address := apptest.Next[apptest.Message](socket, "message").Picture.URL
	bob.At("GET", address, nil).Want(200)
	cat.Get("/media/" + picture).Want(404)
	cat.At("GET", "/media/"+picture, nil).Want(404)
	apptest.Contains(t, bob.Exported("messages.json"), picture, true)
	apptest.Equal(t, "the sender's export has it", amy.Exported("media/"+picture+".jpg") != "", true)

	sendPicture(t, amy, bob)
	sendPicture(t, amy, bob)
	amy.Send(bob, JSON{"picture_id": picture}).Problem(403, "awaiting_reply")

	amy.Delete("/messages/" + m.ID)
	amy.Do("DELETE", "/media/"+picture, nil).Problem(409, "media_in_use")
	bob.At("GET", address, nil).Want(200)
	bob.Delete("/messages/" + m.ID)
	bob.At("GET", address, nil).Want(404)

	answer := sendPicture(t, bob, amy)
	bob.Block(amy)
	amy.Send(bob, JSON{"picture_id": upload(t, amy)}).Problem(403, "messages_blocked")
	amy.Do("POST", "/me/delete", JSON{"password": apptest.Password}).Want(204)
	site.Drain()
	apptest.Equal(t, "pictures in use", site.Rows("media_uses"), 0)
	bob.At("GET", answer.Picture.URL, nil).Want(404)
}

func TestModeratorsSeeAndWithholdAPicture(t *testing.T) {
	site, amy, bob := friends(t)
	mod := site.Moderator("mod")
	m := sendPicture(t, amy, bob)
	bob.Do("POST", "/reports", JSON{"target_type": "message", "target_id": m.ID, "reason": "Abuse"}).Want(201)
	bob.Delete("/messages/" + m.ID)
	amy.Delete("/messages/" + m.ID)
	site.Drain()
	apptest.Contains(t, mod.Get("/admin/reports").Want(200).Body, "/media/"+m.Picture.ID+"/", true)

	m = sendPicture(t, amy, bob)
	bob.Do("POST", "/reports", JSON{"target_type": "message", "target_id": m.ID, "reason": "Abuse"}).Want(201)
	mod.Do("POST", "/admin/content/"+m.ID+"/decision", JSON{"action": "remove", "reason": "Abuse"}).Want(204)
	bob.At("GET", m.Picture.URL, nil).Want(404)

	mod.Do("POST", "/admin/rules", JSON{"kind": "word", "pattern": "pills", "hold": true}).Want(201)
	amy.Send(bob, JSON{"body": "pills", "picture_id": upload(t, amy)}).Want(201)
	has := func(m apptest.Message) bool { return m.Picture != nil }
	apptest.Are(t, "the recipient's", apptest.Pluck(bob.Messages(amy), has), false, false)
	apptest.Are(t, "the sender's", apptest.Pluck(amy.Messages(bob), has), true, true)

	picture := upload(t, amy)
	mod.Do("PUT", "/admin/users/amy/mute", JSON{"reason": "Rude"}).Want(204)
	amy.Send(bob, JSON{"picture_id": picture}).Want(403)
}
