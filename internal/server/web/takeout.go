package web

import "plaza/internal/server"

func (w *web) takeoutRoute() {
	w.handleDownload("GET /me/export.zip", func(v *visit) error {
		zip, err := v.Takeout.Export(v.ctx, v.viewer)
		if err != nil {
			return err
		}
		server.SendDownload(v.w, v.r, "plaza-export.zip", zip)
		return nil
	})
}
