- author: ines
  title: Notes from the parcel service
  description: "Three things that a small Go service taught me, each on a day when I had other plans."

- author: Zoë
  title: Five strokes
  paid: true
  description: "Short drawing lessons for people who say that they cannot draw."
