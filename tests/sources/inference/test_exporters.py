"""Headers of real exporters and public data sets, filled with invented reviews."""

import csv
import io

import pytest

from opinionflow.sources.options import ReadOptions
from opinionflow.sources.planner import plan_input

TEXTS = [
    "The soup was delicious and our waiter was wonderful, so I would happily come back again soon.",
    "The table was dirty, the music was awful and we hated the long wait for a terrible meal.",
    "The terrace was open when we arrived, and I had the fish of the day with a glass of wine.",
    "The bread was fresh and the prices were fair, and my friends liked the nice little garden.",
    "I loved the excellent desserts, and the friendly staff were great with our young children.",
    "My steak was cold and the manager was rude when we complained about the poor service.",
]
VALUES_BY_KIND = {
    "text": TEXTS,
    "pros": [
        "The soup was hot.",
        "Nice big terrace",
        "It is quiet.",
        "Fresh bread",
        "Kind staff",
        "The view",
    ],
    "cons": ["It was slow.", "Loud music", "The bill was high.", "No parking", "Small tables", "Cold steak"],
    "title": ["Lovely lunch", "Not again", "Mixed", "Good value", "Great desserts", "Poor show"],
    "entity": ["Juniper Kitchen"] * 3 + ["The Copper Pot"] * 3,
    "code": ["JK1001"] * 3 + ["CP2002"] * 3,
    "id": [f"x9Zq{index}" for index in range(6)],
    "counter": list("123456"),
    "link": [f"https://example.com/console?app=1&reviewId=gp%3A{index}&corpus=PUBLIC" for index in range(6)],
    "person": ["Ugo Pell", "Ines Moor", "Kofi Reed", "Wren Hale", "Tariq Fenn", "Oona Birch"],
    "regular": ["Ann Example", "Amazon Customer", "Amazon Customer"] * 2,
    "date": [f"2024-03-{day}" for day in range(14, 20)],
    "other_date": [f"2025-01-{day}" for day in range(14, 20)],
    "epoch": [str(1710504000 + 86400 * day) for day in range(6)],
    "rating": list("513452"),
    "aspect": list("423551"),
    "average": ["4.4"] * 3 + ["3.9"] * 3,
    "count": list("231124"),
    "country": ["United Kingdom", "United States"] * 3,
    "category": ["Couple Leisure", "Solo Leisure"] * 3,
    "flag": ["Yes", "No"] * 3,
    "version": [f"3.4.{patch}" for patch in range(10, 16)],
    "reply": [f"Thank you for your review, we hope to see you again in week {week}." for week in range(6)],
    "blurb": ["This is a small family business that is known for its very good views of the old square."] * 3
    + ["It is a large modern dining room with an open kitchen and a very long list of local wines."] * 3,
    "empty": [""] * 6,
}
# Each column is "name=kind". A kind that is followed by ">role" must get that role, and the others none.
EXPORTS = {
    "Zomato": "res_name=entity>entity,rate=average,votes=count,review_text=text>text,cuisines=category",
    "Zomato reviews": "Restaurant=entity>entity,Reviewer=person,Review=text>text,Rating=rating>rating,"
    "Time=date>date,Pictures=count",
    "Skytrax": "airline_name=entity>entity,author=person,author_country=country,date_flown=other_date,"
    "content=text>text,header=title>title,date=date>date,type_traveller=category,"
    "seat_comfort_rating=aspect,overall_rating=rating>rating,recommended=flag",
    "Glassdoor": "firm=entity>entity,date_review=date>date,job_title=category,location=country,"
    "overall_rating=rating>rating,work_life_balance=aspect,headline=title>title,pros=pros>pros,"
    "cons=cons>cons",
    "Glassdoor, one employer": "date_review=date>date,job_title=category,location=country,"
    "pros=pros>pros,cons=cons>cons",
    "Edmunds": "Review_Date=date>date,Author_Name=person,Vehicle_Title=entity>entity,"
    "Review_Title=title>title,Review=text>text,Rating=rating>rating",
    "Airbnb": "listing_id=code>entity,id=id>review_id,date=date>date,reviewer_id=counter,"
    "reviewer_name=person,comments=text>text",
    "Disneyland": "Review_ID=id>review_id,Rating=rating>rating,Year_Month=date>date,"
    "Reviewer_Location=country,Review_Text=text>text,Branch=entity>entity",
    "Alexa": "rating=rating>rating,date=date>date,variation=category,verified_reviews=text>text,"
    "feedback=count",
    "Flipkart": "ProductName=entity>entity,Price=count,Rate=rating>rating,Review=title>title,"
    "Summary=text>text",
    "Judge.me": "title=title>title,body=text>text,rating=rating>rating,review_date=date>date,source=category,"
    "reviewer_name=regular,product_id=code>entity,reply=reply,reply_date=other_date",
    "Okendo": "name=regular,body=text>text,handle=code>entity,rating=rating>rating,dateCreated=date>date",
    "Yotpo": "ID=counter>review_id,Review Creation Date=date>date,Review Score=rating>rating,"
    "Review Title=title>title,Review Content=text>text,Display Name=person,Product Title=entity>entity,"
    "Product Description=blurb,Comment Content=reply",
    "Shopify": "product_handle=code>entity,state=category,rating=rating>rating,title=title>title,"
    "author=person,location=country,body=text>text,reply=reply,created_at=date>date,replied_at=other_date",
    "Play Console": "Package Name=code>entity,App Version Name=version,Device=category,"
    "Review Submit Date and Time=date>date,Review Last Update Date and Time=other_date,"
    "Star Rating=rating>rating,Review Text=text>text,Developer Reply Text=reply,Review Link=link>review_id",
    "Feefo": "Name=regular,Sale Date=other_date,Feedback Date=date>date,Product Id=code>entity,"
    "Service Rating=aspect,Product Rating=rating>rating,Product Comment=text>text,Service Comment=empty",
    "Apify Amazon": "productAsin=code>entity,ratingScore=rating>rating,reviewTitle=title>title,"
    "reviewDescription=text>text,date=date>date,country=country,variant=category,position=counter",
    "Apify Booking": "id=id>review_id,hotelId=code>entity,reviewDate=date>date,checkInDate=other_date,"
    "rating=rating>rating,reviewTitle=title>title,likedText=pros>pros,dislikedText=cons>cons,"
    "numberOfNights=count,travelerType=category,hotelRating=average,propertyResponse=reply",
    "Yelp Fusion": "id=id>review_id,text=text>text,rating=rating>rating,time_created=date>date,"
    "user.id=counter,user.name=person",
    "Booking API": "review_id=id>review_id,created_timestamp=date>date,last_change_timestamp=other_date,"
    "content.headline=title>title,content.positive=pros>pros,content.negative=cons>cons,"
    "scoring.review_score=rating>rating,scoring.clean=aspect,reviewer.name=regular,reply.text=reply",
    "Rotten Tomatoes": "movie_title=entity>entity,critic_name=regular,publisher_name=category,"
    "review_score=rating>rating,review_date=date>date,review_content=text>text",
    "Goodreads": "Title=entity>entity,profileName=person,review/score=rating>rating,review/time=epoch>date,"
    "review/summary=title>title,review/text=text>text",
    "IMDb": "title=entity>entity,username=person,review=text>text",
    "Steam": "app_name=entity>entity,app_id=code,review=text>text,timestamp_updated=other_date,"
    "timestamp_created=epoch>date,votes_up=count,weighted_vote_score=average",
    "Google Forms": "Timestamp=date>date,Which branch did you visit?=entity>entity,"
    "How would you rate your visit?=rating>rating,What did you like most?=pros>pros,"
    "What could we improve?=cons>cons,Would you come back?=flag",
    "NPS tool": "Response ID=id>review_id,Name=regular,Score=rating>rating,Comment=text>text,"
    "Response Timestamp=date>date,Customer Since=other_date",
    "abbreviations": "rvw_dt=epoch>date,cust_nm=person,biz_nm=entity>entity,rev_txt=text>text,"
    "num_stars=rating>rating,nights=count",
    "opaque names": "c1=person,c2=entity>entity,c3=date>date,c4=count,c5=rating,c6=text>text,c7=flag",
    "scraper": "scraped_at=other_date,written=date>date,where=entity>entity,who=person,"
    "verdict=rating,story=text>text,owner_says=reply,app_version=version",
    "body beside title": "review=title>title,details=text>text,stars=rating>rating",
    "short and full": "review_short=title>title,review_full=text>text",
    "joined catalogue": "product=entity>entity,description=blurb,review=title>text,avg_rating=average",
    "only aspects": "review=text>text,food_rating=rating,wifi_rating=aspect,parking_rating=rating",
    "place average": "name=entity>entity,rating=average,author=person,text=text>text,stars=rating>rating",
    "branches": "Location=entity>entity,Guest=person,Remarks=text>text,Total Score=rating>rating,"
    "review_epoch=epoch>date,uniqueID=id>review_id",
    "long replies": "review=title>text,answer=text,stars=rating>rating",
    "G2": "answers.love=pros>pros,answers.hate=cons>cons,answers.benefits=text,star_rating=rating>rating",
    "Takeout": "properties.review_text_published=text>text,properties.Comment=blurb",
    "survey": "What went well?=pros>pros,What could be better?=cons>cons,Anything else?=text>text,"
    "Timestamp=date>date",
    "no entity": "review=text>text,country=country,trip_type=category,party=count,build=version,user=regular",
    "regular reviewers": "Name=regular,Review=text>text",
}


@pytest.mark.parametrize("exporter", EXPORTS)
def test_plan_input_assigns_roles_of_exporter(write_file, exporter):
    specifications = [column.split("=") for column in EXPORTS[exporter].split(",")]
    columns = [[name, *VALUES_BY_KIND[kind.partition(">")[0]]] for name, kind in specifications]
    content = io.StringIO()
    csv.writer(content).writerows(zip(*columns, strict=True))
    (file,) = plan_input([str(write_file(content.getvalue()))], ReadOptions(), 1).files
    assert file.schema.columns == {
        kind.partition(">")[2]: name for name, kind in specifications if ">" in kind
    }
