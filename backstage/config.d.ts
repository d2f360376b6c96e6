export interface Config {
  claimdesk?: {
    /** Where Backstage's backend reaches Claimdesk, such as https://claimdesk.example.com */
    baseUrl: string;
  };
}
