# A project in trouble, with every kind of page. Every name has an underscore and no text is English,
# so any plain English word in its site is sitegen's own.
name: tea_house
profile: tea_house
